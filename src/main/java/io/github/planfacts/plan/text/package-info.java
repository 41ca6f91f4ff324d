/** Searches EXPLAIN's text, and knows what can stand in it. */
@NullMarked
package io.github.planfacts.plan.text;

import org.jspecify.annotations.NullMarked;
