package io.github.planfacts.server.sizes;

import java.util.OptionalInt;

/**
 * The size of a table or an index.
 *
 * @param rows -1 if they were never counted
 * @param pages -1 if they are yet to be estimated
 * @param height a B-tree's levels above its leaves, if they are known
 */
public record RelationSize(double rows, long pages, long allVisible, OptionalInt height) {
  /** The size of a relation of which only the rows are known. */
  public static RelationSize ofRows(double rows) {
    return new RelationSize(rows, -1, 0, OptionalInt.empty());
  }
}
