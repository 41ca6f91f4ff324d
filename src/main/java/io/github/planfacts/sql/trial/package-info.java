/** Tries a statement under conditions, in a transaction that cannot commit. */
@NullMarked
package io.github.planfacts.sql.trial;

import org.jspecify.annotations.NullMarked;
