/**
 * The types of what a plan's node says. Only this package and {@code plan} spell EXPLAIN's keys.
 */
@NullMarked
package io.github.planfacts.plan.nodes;

import org.jspecify.annotations.NullMarked;
