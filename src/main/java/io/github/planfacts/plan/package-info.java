/** What EXPLAIN said, as immutable values. */
@NullMarked
package io.github.planfacts.plan;

import org.jspecify.annotations.NullMarked;
