/** Sends statements through the driver, and explains the errors that come back. */
@NullMarked
package io.github.planfacts.base.jdbc;

import org.jspecify.annotations.NullMarked;
