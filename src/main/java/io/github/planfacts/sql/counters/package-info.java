/** Reads the server's cumulative statistics. */
@NullMarked
package io.github.planfacts.sql.counters;

import org.jspecify.annotations.NullMarked;
