package io.github.planfacts.server.sizes;

import java.util.OptionalInt;

/**
 * The size of a table or an index.
 *
 * @param rows -1 if they were never counted
 * @param height a B-tree's levels above its leaves, if they are known
 */
public record RelationSize(double rows, long pages, long allVisible, OptionalInt height) {
  public RelationSize times(double factor) {
    return rows <= 0
        ? this
        : new RelationSize(
            Math.rint(rows * factor),
            (long) Math.ceil((double) pages * factor),
            (long) ((double) allVisible * factor),
            height);
  }
}
