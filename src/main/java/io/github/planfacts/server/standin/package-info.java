/** Not API: builds stand-ins, which have another database's statistics and sizes but no rows. */
@NullMarked
package io.github.planfacts.server.standin;

import org.jspecify.annotations.NullMarked;
