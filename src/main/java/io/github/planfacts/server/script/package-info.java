/** Not API: loads SQL files as psql would, into one database and no other. */
@NullMarked
package io.github.planfacts.server.script;

import org.jspecify.annotations.NullMarked;
