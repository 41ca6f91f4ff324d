/** Draws charts as SVG. */
@NullMarked
package io.github.planfacts.report.chart;

import org.jspecify.annotations.NullMarked;
