/** The tokens of SQL text, by the lexical rules of PostgreSQL. */
@NullMarked
package io.github.planfacts.base.lexer;

import org.jspecify.annotations.NullMarked;
