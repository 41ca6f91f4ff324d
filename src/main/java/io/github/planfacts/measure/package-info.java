/** Times variants fairly, judges the difference, and sweeps a parameter. */
@NullMarked
package io.github.planfacts.measure;

import org.jspecify.annotations.NullMarked;
