/** Runs a story on the three servers of a comparison, and stops all three at each measure. */
@NullMarked
package io.github.planfacts.story.comparing;

import org.jspecify.annotations.NullMarked;
