/** Turns a jOOQ query into a statement. */
@NullMarked
package io.github.planfacts.jooq;

import org.jspecify.annotations.NullMarked;
