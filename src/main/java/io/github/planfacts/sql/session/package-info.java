/** Does the work of a session: it runs, explains and times statements, one at a time. */
@NullMarked
package io.github.planfacts.sql.session;

import org.jspecify.annotations.NullMarked;
