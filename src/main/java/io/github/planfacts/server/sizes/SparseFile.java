package io.github.planfacts.server.sizes;

/**
 * A relation's file that is one long hole, but for the first pages that the planner reads.
 *
 * @param start a digit for those pages: 0 for none, the levels of a B-tree, 8 for copies, or 9 for
 *     a GIN index
 * @param copies those pages in hexadecimal, if they are copied from the relation's own file
 */
public record SparseFile(long pages, int start, String copies) {
  private static final int MOST_LEVELS = 7;
  private static final int COPIED = 8;
  private static final int GIN = 9;

  public static SparseFile blank(long pages) {
    return new SparseFile(pages, 0, "");
  }

  public static SparseFile startingWith(String copies, long pages) {
    return new SparseFile(pages, COPIED, copies);
  }

  public static SparseFile btree(long pages, int height) {
    return new SparseFile(Math.max(pages, height + 2), Math.min(MOST_LEVELS, height + 1), "");
  }

  public static SparseFile gin(long pages) {
    return new SparseFile(Math.max(pages, 2), GIN, "");
  }

  static byte[][] firstPages(int start, int pageBytes) {
    return start == GIN ? GinSkeleton.pages(pageBytes) : BtreeSkeleton.levels(start - 1, pageBytes);
  }
}
