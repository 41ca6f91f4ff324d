/** Reads JSON into maps and lists. */
@NullMarked
package io.github.planfacts.plan.json;

import org.jspecify.annotations.NullMarked;
