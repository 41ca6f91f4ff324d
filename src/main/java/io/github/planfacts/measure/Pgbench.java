package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A script for pgbench, and how to run it. Immutable.
 *
 * <pre>{@code
 * PgbenchComparison run = builds.compare(Pgbench.of(Path.of("insert.sql")).clients(4));
 * assertThat(run.noSlower(1.25)).holds();
 * }</pre>
 */
public final class Pgbench {
  private static final int MOST_CLIENTS = 10_000;
  private static final int MOST_SECONDS = 86_400;

  private final Path script;
  private final int clients;
  private final String length;
  private final List<String> options;

  private Pgbench(Path script, int clients, String length, List<String> options) {
    this.script = script;
    this.clients = clients;
    this.length = length;
    this.options = options;
  }

  /** The script as {@code pgbench -f} takes it, for one client and runs of one second. */
  public static Pgbench of(Path script) {
    if (!Files.isRegularFile(script)) {
      throw new SetupException(
          "There is no pgbench script at "
              + script.toAbsolutePath()
              + ". Check its path. To use a built-in script, save what 'pgbench --show-script=NAME' prints.");
    }
    return new Pgbench(script, 1, "--time=1", List.of());
  }

  /** With this many clients. They get a thread each, up to the number of cores. */
  public Pgbench clients(int count) {
    return new Pgbench(script, within(count, MOST_CLIENTS, "clients"), length, options);
  }

  /** With runs of this many seconds. */
  public Pgbench seconds(int count) {
    return new Pgbench(
        script, clients, "--time=" + within(count, MOST_SECONDS, "seconds"), options);
  }

  /** With runs of this many transactions for each client, however long they take. */
  public Pgbench transactions(int count) {
    return new Pgbench(
        script,
        clients,
        "--transactions=" + within(count, Integer.MAX_VALUE, "transactions"),
        options);
  }

  /**
   * With the protocol {@code simple}, which is the default, {@code extended} or {@code prepared}.
   */
  public Pgbench protocol(String protocol) {
    if (!List.of("simple", "extended", "prepared").contains(protocol)) {
      throw new SetupException(
          "The protocol is simple, extended or prepared, not '" + protocol + "'.");
    }
    return with("--protocol=" + protocol);
  }

  /** With a variable for the script. Its {@code scale} is 1 unless you define that. */
  public Pgbench define(String variable, String value) {
    return with("--define=" + variable + "=" + value);
  }

  @Internal
  public Path script() {
    return script;
  }

  /** How long a run is meant to take, or 0 if it ends after a number of transactions. */
  @Internal
  public long seconds() {
    return length.startsWith("--time=") ? Long.parseLong(length.substring("--time=".length())) : 0;
  }

  /** The options that pgbench gets for it. */
  @Internal
  public List<String> options() {
    int threads = Math.min(clients, Runtime.getRuntime().availableProcessors());
    return Stream.concat(
            Stream.of("--no-vacuum", "--client=" + clients, "--jobs=" + threads, length),
            options.stream())
        .toList();
  }

  /** Such as {@code insert.sql, 4 clients}. */
  @Override
  public String toString() {
    return script.getFileName() + ", " + Text.counted(clients, "client");
  }

  private Pgbench with(String option) {
    return new Pgbench(
        script, clients, length, Stream.concat(options.stream(), Stream.of(option)).toList());
  }

  private static int within(int count, int most, String what) {
    if (count < 1 || count > most) {
      throw new SetupException(
          "pgbench takes from 1 to %s %s, not %s.".formatted(Text.grouped(most), what, count));
    }
    return count;
  }
}
