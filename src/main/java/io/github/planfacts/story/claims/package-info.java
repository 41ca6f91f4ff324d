/** Judges a story's claims. */
@NullMarked
package io.github.planfacts.story.claims;

import org.jspecify.annotations.NullMarked;
