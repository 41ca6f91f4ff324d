/** Lets planfacts touch only the servers and databases that it made itself. */
@NullMarked
package io.github.planfacts.server.ownership;

import org.jspecify.annotations.NullMarked;
