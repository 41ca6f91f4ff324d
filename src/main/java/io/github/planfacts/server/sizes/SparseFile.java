package io.github.planfacts.server.sizes;

/**
 * A relation's file that is one long hole, but for the first pages that the planner reads.
 *
 * @param start a digit for those pages: 0 for none, the levels of a B-tree, or 9 for a GIN index
 */
public record SparseFile(long pages, int start) {
  private static final int MOST_LEVELS = 8;
  private static final int GIN = 9;

  public static SparseFile blank(long pages) {
    return new SparseFile(pages, 0);
  }

  public static SparseFile btree(long pages, int height) {
    return new SparseFile(Math.max(pages, height + 2), Math.min(MOST_LEVELS, height + 1));
  }

  public static SparseFile gin(long pages) {
    return new SparseFile(Math.max(pages, 2), GIN);
  }

  static byte[][] firstPages(int start, int pageBytes) {
    return start == GIN ? GinSkeleton.pages(pageBytes) : BtreeSkeleton.levels(start - 1, pageBytes);
  }
}
