package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.interceptor.Batch;
import io.github.planfacts.sql.interceptor.DriverCall;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.trial.Trial;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a capture keeps of a batch: its texts, its first binds and its size. */
final class CapturedBatch implements Batch {
  /** The driver reads the server's answers at least after this many statements. */
  private static final int SENT_AT_ONCE = 256;

  /** The sockets' buffers take this much even while nobody reads. */
  private static final long SURELY_BUFFERED_BYTES = 64_000;

  private static final int BYTES_PER_MESSAGE = 40;

  private final Recorder recorder;
  private final List<String> plain = new ArrayList<>();
  private Optional<Sql> firstPrepared = Optional.empty();
  private long count;
  private long textBytes;
  private long bindBytes;
  private long largestBinds;

  CapturedBatch(Recorder recorder) {
    this.recorder = recorder;
  }

  @Override
  public void addPlain(String text) {
    plain.add(text);
    count++;
    textBytes += text.length();
  }

  @Override
  public void addPrepared(String text, Collection<RecordedBind> binds) {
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

  @Override
  public @Nullable Object send(Optional<Statement> statement, DriverCall call) throws Throwable {
    if (statement.isPresent()) {
      return recorder.record(statement.get(), this, call);
    }
    statements().forEach(recorder::recordWithoutPlan);
    return call.run();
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
