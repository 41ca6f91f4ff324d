/** Counts the executor's instructions with callgrind. */
@NullMarked
package io.github.planfacts.sql.instructions;

import org.jspecify.annotations.NullMarked;
