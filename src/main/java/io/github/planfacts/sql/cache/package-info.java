/** Moves relations between caches, and proves where their pages came from. */
@NullMarked
package io.github.planfacts.sql.cache;

import org.jspecify.annotations.NullMarked;
