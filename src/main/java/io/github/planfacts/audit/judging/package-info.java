/** Runs a statement to find its waste, and tries the rules' candidates on it. */
@NullMarked
package io.github.planfacts.audit.judging;

import org.jspecify.annotations.NullMarked;
