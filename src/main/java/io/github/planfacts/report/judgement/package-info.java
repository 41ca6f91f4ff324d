/** Holds what a check found, as values. */
@NullMarked
package io.github.planfacts.report.judgement;

import org.jspecify.annotations.NullMarked;
