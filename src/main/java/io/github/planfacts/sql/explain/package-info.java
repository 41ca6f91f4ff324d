/** Gets a statement's plan from the server. */
@NullMarked
package io.github.planfacts.sql.explain;

import org.jspecify.annotations.NullMarked;
