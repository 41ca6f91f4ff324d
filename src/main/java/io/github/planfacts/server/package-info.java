/** Gets a PostgreSQL server and databases on it. */
@NullMarked
package io.github.planfacts.server;

import org.jspecify.annotations.NullMarked;
