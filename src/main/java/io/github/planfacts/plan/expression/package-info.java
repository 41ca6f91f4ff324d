/** Parses the conditions that EXPLAIN prints. */
@NullMarked
package io.github.planfacts.plan.expression;

import org.jspecify.annotations.NullMarked;
