package io.github.planfacts.stories.cold;

import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;

/**
 * What a scan costs when its pages are not in memory. Every sample's cache state is proved, and the
 * proofs are attached. Run one story with {@code ./mvnw verify -DskipUnitTests
 * -Dit.test='ColdCacheIT$PlainOrBitmap'}.
 */
@PlanTest(version = TalkStory.VERSION)
@DisplayName("Cold caches")
class ColdCacheIT {
  @BeforeAll
  static void needsEviction(PostgresServer server) {
    server.require(Capability.EVICTION);
  }

  @Nested
  @Order(1)
  class PlainOrBitmap extends PlainOrBitmapStory {}

  @Nested
  @Order(2)
  class ScanDirection extends ScanDirectionStory {}

  @Nested
  @Order(3)
  class CombinedReads extends CombinedReadsStory {}

  @Nested
  @Order(4)
  class BitmapPrefetch extends BitmapPrefetchStory {}

  @Nested
  @Order(5)
  class PointLookup extends PointLookupStory {}

  @Nested
  @Order(6)
  class OrderByLimit extends OrderByLimitStory {}

  @Nested
  @Order(7)
  class CombinedBitmaps extends CombinedBitmapsStory {}

  @Nested
  @Order(8)
  class RandomPageCost extends RandomPageCostStory {}

  @Nested
  @Order(9)
  class IndexPrefetchPatch extends IndexPrefetchPatchStory {}

  @Nested
  @Order(10)
  class SmallMatrix extends SmallMatrixStory {}

  @Nested
  @Order(11)
  class LargeMatrix extends LargeMatrixStory {}
}
