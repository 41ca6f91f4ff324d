/**
 * A table's faked size, for stand-ins and for plans at a size alike: what a file says of
 * production, the arithmetic for what it does not say, and the files that the planner measures.
 */
@NullMarked
package io.github.planfacts.server.sizes;

import org.jspecify.annotations.NullMarked;
