/** Runs a story's script, and measures the statements that it marks. */
@NullMarked
package io.github.planfacts.story.measuring;

import org.jspecify.annotations.NullMarked;
