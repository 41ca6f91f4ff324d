/** Gives empty relations the files of large ones, for stand-ins and for plans at a size. */
@NullMarked
package io.github.planfacts.server.pages;

import org.jspecify.annotations.NullMarked;
