/** Reads a story's directives, and finds the mistakes that need no server. */
@NullMarked
package io.github.planfacts.story.format;

import org.jspecify.annotations.NullMarked;
