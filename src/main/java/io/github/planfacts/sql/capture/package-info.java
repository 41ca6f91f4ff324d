/** Records the statements that an application runs, and their plans. */
@NullMarked
package io.github.planfacts.sql.capture;

import org.jspecify.annotations.NullMarked;
