/** A claim about a statement, tried under the conditions that can make it false. */
@NullMarked
package io.github.planfacts.guard;

import org.jspecify.annotations.NullMarked;
