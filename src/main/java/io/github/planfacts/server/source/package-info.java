/** Compiles PostgreSQL from an archive or a tree, with patches, and keeps the builds. */
@NullMarked
package io.github.planfacts.server.source;

import org.jspecify.annotations.NullMarked;
