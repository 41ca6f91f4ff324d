package io.github.planfacts.server.sizes;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Builds the pages of a valid B-tree that is empty but tall, with one page on each level. The
 * planner prices each index descent by the height in the metapage, and that can decide which join
 * it picks.
 *
 * <p>The layout is version 4 of PostgreSQL's B-tree, as in its bufpage.h, itup.h and nbtree.h.
 */
public final class BtreeSkeleton {
  private static final int MAGIC = 0x053162;
  private static final int VERSION = 4;
  static final int HEADER = 24;
  private static final int SPECIAL = 16;
  private static final int LINE_POINTER = 4;
  private static final int TUPLE_HEADER = 8;
  private static final int LINE_IN_USE = 1 << 15;
  private static final int IS_PIVOT = 0x2000;
  private static final int IS_LEAF = 1;
  private static final int IS_ROOT = 2;
  private static final double LEAF_FILL = 0.9;
  private static final double INNER_FILL = 0.7;

  private static final int IS_META = 8;
  private static final int METADATA = 48;

  private BtreeSkeleton() {}

  /** Estimates the pages of a new index over this many rows, without deduplication. */
  public static long pages(double rows, int rowBytes, long pageBytes) {
    double leaves = Math.ceil(Math.max(rows, 1) / entries(LEAF_FILL, rowBytes, pageBytes));
    double inner = leaves == 1 ? 0 : Math.ceil(leaves / entries(INNER_FILL, rowBytes, pageBytes));
    return 1 + (long) (leaves + inner);
  }

  /** Estimates the number of levels above the leaves from the key width, as a dump omits it. */
  public static int height(long pages, int keyBytes, long pageBytes) {
    double fanOut = entries(INNER_FILL, keyBytes, pageBytes);
    double onLevel = pages <= 3 ? 1 : Math.max(2, (pages - 2) * (1 - 1 / fanOut));
    int height = 0;
    for (; onLevel > 1; height++) {
      onLevel = Math.ceil(onLevel / fanOut);
    }
    return height;
  }

  private static double entries(double fill, int dataBytes, long pageBytes) {
    int entry = (TUPLE_HEADER + dataBytes + 7) / 8 * 8 + LINE_POINTER;
    return Math.max(2, (pageBytes - HEADER - SPECIAL) * fill / entry);
  }

  /** The metapage, then one page per level from leaf to root. */
  static byte[][] levels(int height, int size) {
    byte[][] pages = new byte[height + 2][];
    int root = height + 1;
    pages[0] = page(size, 0, false);
    ByteBuffer meta = littleEndian(pages[0]);
    meta.putShort(12, (short) (HEADER + METADATA)).putShort(size - SPECIAL + 12, (short) IS_META);
    meta.position(HEADER)
        .putInt(MAGIC)
        .putInt(VERSION)
        .putInt(root)
        .putInt(height)
        .putInt(root)
        .putInt(height);
    for (int level = 0; level <= height; level++) {
      pages[level + 1] = page(size, level, level == height);
    }
    return pages;
  }

  /**
   * Builds a level's page. It goes in block {@code level + 1}, so its child is in block {@code
   * level}.
   */
  private static byte[] page(int size, int level, boolean isRoot) {
    byte[] bytes = new byte[size];
    ByteBuffer page = littleEndian(bytes);
    int special = size - SPECIAL;
    int lower = level == 0 ? HEADER : HEADER + LINE_POINTER;
    int upper = level == 0 ? special : special - TUPLE_HEADER;
    page.position(12).putShort((short) lower).putShort((short) upper).putShort((short) special);
    page.putShort((short) (size | VERSION));
    if (level > 0) {
      page.putInt(HEADER, upper | LINE_IN_USE | TUPLE_HEADER << 17);
      page.putShort(upper + 2, (short) level)
          .putShort(upper + 6, (short) (TUPLE_HEADER | IS_PIVOT));
    }
    page.putInt(special + 8, level);
    page.putShort(special + 12, (short) ((level == 0 ? IS_LEAF : 0) | (isRoot ? IS_ROOT : 0)));
    return bytes;
  }

  static ByteBuffer littleEndian(byte[] page) {
    return ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN);
  }
}
