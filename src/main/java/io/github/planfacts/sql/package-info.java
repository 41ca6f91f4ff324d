/** Runs and explains statements on any DataSource. */
@NullMarked
package io.github.planfacts.sql;

import org.jspecify.annotations.NullMarked;
