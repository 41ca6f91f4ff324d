/** Asks the catalog about the tables and indexes of a plan. */
@NullMarked
package io.github.planfacts.sql.catalog;

import org.jspecify.annotations.NullMarked;
