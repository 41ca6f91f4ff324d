package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.trial.Trial;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What one call sends to the server: a single statement, or all that were added to a batch. */
final class Batch {
  /** The driver reads the server's answers at least after this many statements. */
  private static final int SENT_AT_ONCE = 256;

  /** The sockets' buffers take this much even while nobody reads. */
  private static final long SURELY_BUFFERED_BYTES = 64_000;

  private static final int BYTES_PER_MESSAGE = 40;

  private final List<String> plain = new ArrayList<>();
  private Optional<Sql> firstPrepared = Optional.empty();
  private long count;
  private long textBytes;
  private long bindBytes;
  private long largestBinds;

  void addPlain(String text) {
    plain.add(text);
    count++;
    textBytes += text.length();
  }

  void addPrepared(String text, Collection<RecordedBind> binds) {
    if (firstPrepared.isEmpty()) {
      firstPrepared =
          Optional.of(
              Sql.of(
                  text.startsWith(Trial.STILL_OPEN)
                      ? text.substring(Trial.STILL_OPEN.length())
                      : text,
                  binds.stream().map(RecordedBind::kept).toArray()));
    }
    long bytes = binds.stream().mapToLong(RecordedBind::bytes).sum();
    count++;
    textBytes += text.length();
    bindBytes += bytes;
    largestBinds = Math.max(largestBinds, bytes);
  }

  /** There is one for each text. A prepared batch has its first binds. */
  List<Sql> statements() {
    return Stream.concat(
            firstPrepared.stream(),
            plain.stream().map(text -> Sql.of(SqlText.withoutPlaceholders(text))))
        .toList();
  }

  /**
   * The driver sends many statements before it reads. If the server answers each with a plan, both
   * can end up waiting to write, unless all that is sent at once fits in the sockets' buffers.
   *
   * @param parts how many statements its texts hold
   * @param sendsOnlyBinds whether the driver sends the text once, and each execution by itself
   */
  boolean mayDeadlockOnPlans(int parts, boolean sendsOnlyBinds) {
    if (count == 1 && parts == 1) {
      return false;
    }
    long atOnce =
        sendsOnlyBinds && plain.isEmpty() && parts == 1
            ? Math.min(bindBytes, SENT_AT_ONCE * largestBinds)
                + Math.min(count, SENT_AT_ONCE) * BYTES_PER_MESSAGE
            : bindBytes + textBytes + Math.max(count, parts) * BYTES_PER_MESSAGE;
    return atOnce > SURELY_BUFFERED_BYTES;
  }
}
