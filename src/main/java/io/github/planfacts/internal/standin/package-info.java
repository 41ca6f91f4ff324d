/** Not API: a database with another's statistics and sizes, and none of its rows. */
@NullMarked
package io.github.planfacts.internal.standin;

import org.jspecify.annotations.NullMarked;
