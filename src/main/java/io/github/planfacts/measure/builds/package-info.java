/** Compares two builds of PostgreSQL, and writes the table of their differences. */
@NullMarked
package io.github.planfacts.measure.builds;

import org.jspecify.annotations.NullMarked;
