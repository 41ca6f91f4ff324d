/** Tells in what two plans differ, apart from the wording of their versions. */
@NullMarked
package io.github.planfacts.plan.difference;

import org.jspecify.annotations.NullMarked;
