/**
 * Works out the sizes and statistics that a test database is to be planned with, and writes them
 * for the length of a trial.
 */
@NullMarked
package io.github.planfacts.sql.sizes;

import org.jspecify.annotations.NullMarked;
