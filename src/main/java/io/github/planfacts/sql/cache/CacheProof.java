package io.github.planfacts.sql.cache;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Eviction;
import java.util.List;
import java.util.Optional;

/**
 * The cache counters of one execution, which show whether it ran in the requested cache state.
 *
 * @param room how many pages are sure to stay in shared buffers beside whatever else is there
 */
public record CacheProof(List<CacheProof.Use> uses, long deviceBytes, long blockSize, long room) {
  private static final String HEADER =
      Csv.row(
          "statement",
          "relation",
          "evict",
          "buffered_before",
          "blocks_accessed",
          "blocks_read",
          "buffered_after",
          "device_bytes",
          "rejected_because");

  /** The counters of one relation. Its buffered pages are counted only if it was evicted. */
  record Use(
      CachedRelation relation,
      long bufferedBefore,
      CachedRelation.Blocks blocks,
      long bufferedAfter,
      long writtenPages) {}

  /** Why the execution does not count, and what may help. */
  public record Flaw(String what, String remedy) {}

  public Optional<Flaw> flaw() {
    return uses.stream().flatMap(use -> inBuffers(use).stream()).findFirst().or(this::onDevice);
  }

  private Optional<Flaw> inBuffers(Use use) {
    String name = use.relation().name();
    long read = use.blocks().read();
    if (use.relation().eviction() == Eviction.OFF) {
      boolean fits = Math.min(use.relation().pages(), use.blocks().accessed()) <= room;
      return flawIf(
          fits && read > 0,
          "%s of %s %s not in shared buffers"
              .formatted(Text.counted(read, "block"), name, read == 1 ? "was" : "were"),
          "Give the server more shared_buffers, or stop its other work. A Seq Scan of a large table keeps few of its pages.");
    }
    if (use.bufferedBefore() > 0) {
      return flawIf(
          true,
          "%s of %s stayed in shared buffers"
              .formatted(Text.counted(use.bufferedBefore(), "page"), name),
          "Close the cursors and sessions that use it.");
    }
    return flawIf(
        read == 0 || read < use.bufferedAfter(),
        "the statement found pages of %s in buffers that it had not filled itself".formatted(name),
        "Stop the other sessions that use it, and parallel plans inside functions. A temporary table cannot be evicted.");
  }

  private Optional<Flaw> onDevice() {
    List<Use> cold = uses.stream().filter(use -> use.relation().eviction() == Eviction.OS).toList();
    if (cold.isEmpty()) {
      return flawIf(
          deviceBytes > 0 && uses.stream().anyMatch(use -> use.blocks().read() > 0),
          Text.grouped(deviceBytes) + " bytes came from the device, not from the page cache",
          "Free some memory, and leave debug_io_direct off.");
    }
    long blocks = cold.stream().mapToLong(this::distinctBlocks).sum();
    return flawIf(
        deviceBytes < blocks * blockSize,
        "the device gave %s bytes, where %s cold blocks are %s"
            .formatted(
                Text.grouped(deviceBytes), Text.grouped(blocks), Text.grouped(blocks * blockSize)),
        "The page cache cannot be dropped on tmpfs, nor its reads counted on ZFS or a network or"
            + " compressing file system. Keep the data on a plain disk: see planfacts.workDir.");
  }

  /**
   * Returns a lower bound on the distinct blocks read. The read count can be higher: once shared
   * buffers overflow, a block may be read again from the page cache.
   */
  private long distinctBlocks(Use use) {
    long surelyFirstReads = Math.min(use.blocks().read(), Math.min(use.relation().pages(), room));
    return Math.min(Math.max(use.bufferedAfter(), surelyFirstReads), use.writtenPages());
  }

  private static Optional<Flaw> flawIf(boolean flawed, String what, String remedy) {
    return flawed ? Optional.of(new Flaw(what, remedy)) : Optional.empty();
  }

  public void tell(EvidenceListener listener, String statement) {
    for (Use use : uses) {
      boolean evicted = use.relation().eviction() != Eviction.OFF;
      listener.onRow(
          "cache_proofs.csv",
          HEADER,
          Csv.row(
              statement,
              use.relation().name(),
              use.relation().eviction(),
              evicted ? use.bufferedBefore() : "",
              use.blocks().accessed(),
              use.blocks().read(),
              evicted ? use.bufferedAfter() : "",
              deviceBytes,
              flaw().map(Flaw::what).orElse("")));
    }
  }
}
