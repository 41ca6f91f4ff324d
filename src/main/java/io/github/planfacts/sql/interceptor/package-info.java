/** Follows an application's use of JDBC, and tells a listener what it sends to the server. */
@NullMarked
package io.github.planfacts.sql.interceptor;

import org.jspecify.annotations.NullMarked;
