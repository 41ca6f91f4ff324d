/** Turns samples of time into ratios and spreads. */
@NullMarked
package io.github.planfacts.report.timing;

import org.jspecify.annotations.NullMarked;
