/** Assertions about plans, timings and figures. */
@NullMarked
package io.github.planfacts.assertions;

import org.jspecify.annotations.NullMarked;
