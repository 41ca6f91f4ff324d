/**
 * How rows flow through a plan. {@code Intake} and {@code Yield} say what each kind of node does
 * with rows, and {@code RowFlow} answers every question that follows from those.
 */
@NullMarked
package io.github.planfacts.plan.flow;

import org.jspecify.annotations.NullMarked;
