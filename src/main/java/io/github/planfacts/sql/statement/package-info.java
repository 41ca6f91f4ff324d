/** What a statement's text says, and how it is sent with its binds. */
@NullMarked
package io.github.planfacts.sql.statement;

import org.jspecify.annotations.NullMarked;
