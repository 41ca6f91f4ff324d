/** Reads and prints a plan's nodes. */
@NullMarked
package io.github.planfacts.plan.nodes;

import org.jspecify.annotations.NullMarked;
