/**
 * Writes the audit of a suite for the console, a spreadsheet, a pull request, a browser and a
 * migration.
 */
@NullMarked
package io.github.planfacts.suite.reports;

import org.jspecify.annotations.NullMarked;
