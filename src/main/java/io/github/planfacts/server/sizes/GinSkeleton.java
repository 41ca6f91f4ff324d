package io.github.planfacts.server.sizes;

import java.nio.ByteBuffer;

/**
 * Builds the two pages of an empty GIN index, as in PostgreSQL's ginblock.h. A function that the
 * planner calls may search it, and on blank pages that search would never end.
 */
final class GinSkeleton {
  private static final int SPECIAL = 8;
  private static final int PAGE_VERSION = 4;
  private static final int NO_BLOCK = -1;
  private static final int IS_LEAF = 2;
  private static final int IS_META = 8;
  private static final int METADATA = 56;
  private static final int PLACE_OF_VERSION = 48;
  private static final int VERSION = 2;

  private GinSkeleton() {}

  static byte[][] pages(int pageBytes) {
    byte[][] pages = new byte[2][pageBytes];
    ByteBuffer meta = format(pages[0], METADATA, IS_META);
    meta.position(BtreeSkeleton.HEADER).putInt(NO_BLOCK).putInt(NO_BLOCK);
    meta.putInt(BtreeSkeleton.HEADER + PLACE_OF_VERSION, VERSION);
    format(pages[1], 0, IS_LEAF);
    return pages;
  }

  private static ByteBuffer format(byte[] bytes, int content, int flags) {
    int size = bytes.length;
    short special = (short) (size - SPECIAL);
    ByteBuffer page = BtreeSkeleton.littleEndian(bytes);
    page.position(12)
        .putShort((short) (BtreeSkeleton.HEADER + content))
        .putShort(special)
        .putShort(special);
    page.putShort((short) (size | PAGE_VERSION));
    return page.putInt(size - SPECIAL, NO_BLOCK).putShort(size - 2, (short) flags);
  }
}
