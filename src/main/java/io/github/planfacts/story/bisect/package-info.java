/** Finds the releases in which the plans of a script changed. */
@NullMarked
package io.github.planfacts.story.bisect;

import org.jspecify.annotations.NullMarked;
