/** Finds and runs the real pgbench, and reads what it measured. */
@NullMarked
package io.github.planfacts.measure.pgbench;

import org.jspecify.annotations.NullMarked;
