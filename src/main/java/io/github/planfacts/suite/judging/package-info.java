/**
 * Judges what a whole suite ran, joins the results of its JVMs, and compares them with the accepted
 * findings.
 */
@NullMarked
package io.github.planfacts.suite.judging;

import org.jspecify.annotations.NullMarked;
