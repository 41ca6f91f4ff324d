package io.github.planfacts.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A baseline as text. Format 1, which docs/guarding-queries.md describes, must open for good. */
public record BaselineFile(Path path) {
  private static final String DIRECTORY = "src/test/resources/planfacts";
  private static final String HEADER = "planfacts baseline, format ";
  private static final String FORMAT = "1";
  private static final long MOST_BYTES = 20_000_000;
  private static final Pattern LIMIT = Pattern.compile("(runs|buffers) *<= *(\\d{1,18})");

  private static final Map<Path, Set<String>> SHAPES_OF_THIS_RUN = new ConcurrentHashMap<>();

  public static BaselineFile named(String name) {
    if (!name.matches("(\\w[\\w.-]{0,99}/){0,9}\\w[\\w.-]{0,99}")) {
      throw new SetupException(
          "'%s' cannot name a baseline. Use letters, digits, - and _, and / for folders, as in orders/by-customer."
              .formatted(Text.brief(name, 100)));
    }
    return new BaselineFile(
        Values.path(Setting.BASELINE_DIR.value().orElse(DIRECTORY)).resolve(name + ".txt"));
  }

  /** Empty if there is no file. */
  public Optional<Baseline> read() {
    try {
      if (!Files.exists(path)) {
        return Optional.empty();
      }
      if (Files.size(path) > MOST_BYTES) {
        throw new SetupException(
            path + " is over 20 MB, which is too large for a baseline. Guard less in one.");
      }
      String text = new String(Files.readAllBytes(path), UTF_8);
      return Optional.of(
          parse(text.replaceFirst("^\uFEFF", "").lines().map(String::stripTrailing).toList()));
    } catch (IOException e) {
      throw new SetupException("Could not read " + path + ": " + e, e);
    }
  }

  private Baseline parse(List<String> lines) {
    String first = lines.stream().findFirst().orElse("");
    if (first.startsWith(HEADER) && !first.equals(HEADER + FORMAT)) {
      throw new SetupException(
          path + " is in a format that a later planfacts wrote. Upgrade planfacts.");
    }
    if (!first.startsWith(HEADER)) {
      throw damaged(0, "does not say '" + HEADER + FORMAT + "' in UTF-8");
    }
    Map<String, Baseline.Entry> byShape = new TreeMap<>();
    for (int at = 1; at < lines.size(); ) {
      at = lines.get(at).isEmpty() ? at + 1 : readEntry(lines, at, byShape);
    }
    return new Baseline(byShape);
  }

  /** An entry is comments and limits, then its shape. Gives the line after it. */
  private int readEntry(List<String> lines, int start, Map<String, Baseline.Entry> byShape) {
    String sql = "";
    Map<String, Long> limits = new HashMap<>();
    int at = start;
    for (; at < lines.size() && !lines.get(at).startsWith("|"); at++) {
      Matcher limit = LIMIT.matcher(lines.get(at));
      if (lines.get(at).startsWith("#")) {
        sql = lines.get(at).substring(1).strip();
      } else if (limit.matches() && !limits.containsKey(limit.group(1))) {
        limits.put(limit.group(1), Long.parseLong(limit.group(2)));
      } else if (!lines.get(at).isEmpty()) {
        throw damaged(at, "is no comment, new limit or line of a shape");
      }
    }
    StringJoiner shape = new StringJoiner("\n");
    for (; at < lines.size() && lines.get(at).startsWith("|"); at++) {
      shape.add(lines.get(at).replaceFirst("^\\| ?", ""));
    }
    if (shape.length() == 0 && limits.isEmpty()) {
      return at; // Comments at the end.
    }
    Long runs = limits.get("runs");
    if (shape.length() == 0 || runs == null || byShape.containsKey(shape.toString())) {
      throw damaged(start, "begins an entry without 'runs <= N' or without a shape of its own");
    }
    byShape.put(
        shape.toString(),
        new Baseline.Entry(
            sql,
            runs,
            Stream.ofNullable(limits.get("buffers")).mapToLong(Long::longValue).findFirst()));
    return at;
  }

  private SetupException damaged(int index, String what) {
    return new SetupException(
        "Line %s of %s %s. Mend it, or delete the file and run with -Dplanfacts.baselines=write."
            .formatted(index + 1, path, what));
  }

  /** Writes the file unless these plans pass it as it is. One that cannot be read is left alone. */
  public boolean update(Baseline now) {
    Set<String> earlier = SHAPES_OF_THIS_RUN.putIfAbsent(path, now.byShape().keySet());
    if (earlier != null && !earlier.equals(now.byShape().keySet())) {
      throw new SetupException(
          "This run has already stored other plans in " + path + ". Give each its own name.");
    }
    Optional<Baseline> stored = read();
    if (stored.filter(known -> known.breachesBy(now).isEmpty()).isPresent()) {
      return false;
    }
    try {
      Files.createDirectories(Objects.requireNonNull(path.toAbsolutePath().getParent()));
      Path draft = path.resolveSibling(path.getFileName() + "." + UUID.randomUUID());
      Files.writeString(draft, text(now.withBudgets(stored.orElse(new Baseline(Map.of())))));
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new SetupException("Could not write " + path + ": " + e, e);
    }
    Progress.say("Wrote " + path);
    return true;
  }

  private static String text(Baseline baseline) {
    StringBuilder text = new StringBuilder(HEADER + FORMAT + "\n");
    baseline
        .byShape()
        .forEach(
            (shape, entry) -> {
              text.append("\n" + ("# " + entry.sql()).strip() + "\nruns <= " + entry.runs() + "\n");
              entry.buffers().ifPresent(buffers -> text.append("buffers <= " + buffers + "\n"));
              shape.lines().forEach(line -> text.append("| " + line + "\n"));
            });
    return text.toString();
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
