package io.github.planfacts.stories.small;

import io.github.planfacts.junit.PlanTest;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;

/**
 * Thirteen short lessons, under PostgreSQL's default planner settings. Each has a file of its own.
 * Run one with {@code ./mvnw verify -DskipUnitTests -Dit.test='SmallMeasurementsIT$Brin'}.
 */
@PlanTest(dataset = Orders.class, version = Figures.VERSION, source = Figures.SOURCE)
@DisplayName("Small measurements")
class SmallMeasurementsIT {
  @Nested
  @Order(1)
  class PartialIndex extends PartialIndexStory {}

  @Nested
  @Order(2)
  class Brin extends BrinStory {}

  @Nested
  @Order(3)
  class Include extends IncludeStory {}

  @Nested
  @Order(4)
  class Deduplication extends DeduplicationStory {}

  @Nested
  @Order(5)
  class IndexOnlyScan extends IndexOnlyScanStory {}

  @Nested
  @Order(6)
  class ForeignKey extends ForeignKeyStory {}

  @Nested
  @Order(7)
  class LoadMethods extends LoadMethodsStory {}

  @Nested
  @Order(8)
  class Unlogged extends UnloggedStory {}

  @Nested
  @Order(9)
  class SynchronousCommit extends SynchronousCommitStory {}

  @Nested
  @Order(10)
  class UpdateBloat extends UpdateBloatStory {}

  @Nested
  @Order(11)
  class TopN extends TopNStory {}

  @Nested
  @Order(12)
  class WorkMem extends WorkMemStory {}

  @Nested
  @Order(13)
  class ParallelWorkers extends ParallelWorkersStory {}
}
