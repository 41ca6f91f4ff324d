/** Runs stories that are written in SQL. They are its API, so it has none in Java. */
@NullMarked
package io.github.planfacts.story;

import org.jspecify.annotations.NullMarked;
