/** Stores the shapes of plans in files, and compares plans with them. */
@NullMarked
package io.github.planfacts.assertions.baseline;

import org.jspecify.annotations.NullMarked;
