package io.github.planfacts.assertions.baseline;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads and writes a baseline's text, which docs/reference.md describes. */
record BaselineText(Path path, List<String> lines, Set<String> presentLines) {
  private static final String HEADER = "planfacts baseline, format ";
  private static final Pattern FIRST_LINE = Pattern.compile(HEADER + "(\\S+?)\\s*(#.*)?");
  private static final Pattern LIMIT = Pattern.compile("(runs|buffers) *<= *(\\d{1,18})\\s*(#.*)?");
  private static final Pattern COMMENT = Pattern.compile("\\s*#");

  /** The present plans tell a # in the name of a table from one that starts a comment. */
  static Baseline parse(Path path, String text, List<Plan> plans) {
    List<String> lines = text.replaceFirst("^\uFEFF", "").lines().map(String::strip).toList();
    int header =
        IntStream.range(0, lines.size())
            .filter(at -> !lines.get(at).isEmpty() && !lines.get(at).startsWith("#"))
            .findFirst()
            .orElse(0);
    Matcher first = FIRST_LINE.matcher(lines.isEmpty() ? "" : lines.get(header));
    if (!first.matches()) {
      throw damaged(
          path, header, "does not say '" + HEADER + BaselineFormat.NEWEST.number() + "' in UTF-8");
    }
    BaselineFormat format =
        Stream.of(BaselineFormat.values())
            .filter(known -> first.group(1).equals(String.valueOf(known.number())))
            .findFirst()
            .orElseThrow(
                () ->
                    new SetupException(
                        path + " is in a format that a later planfacts wrote. Upgrade planfacts."));
    Set<String> present =
        lines.stream().anyMatch(line -> line.startsWith("|") && line.contains("#"))
            ? plans.stream().flatMap(plan -> format.shape(plan).lines()).collect(Collectors.toSet())
            : Set.of();
    BaselineText reader = new BaselineText(path, lines, present);
    Map<String, Baseline.Entry> byShape = new TreeMap<>();
    for (int at = header + 1; at < lines.size(); ) {
      at = lines.get(at).isEmpty() ? at + 1 : reader.readEntry(at, byShape);
    }
    return new Baseline(format, byShape);
  }

  /** An entry is comments and limits, and then its shape. This gives the line after it. */
  private int readEntry(int start, Map<String, Baseline.Entry> byShape) {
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
        throw damaged(path, at, "is no comment, new limit or line of a shape");
      }
    }
    StringJoiner shape = new StringJoiner("\n");
    for (; at < lines.size() && lines.get(nextCode(at)).startsWith("|"); at = nextCode(at) + 1) {
      shape.add(withoutComment(lines.get(nextCode(at)).replaceFirst("^\\| ?", "")));
    }
    if (shape.length() == 0 && limits.isEmpty()) {
      return at; // Comments at the end.
    }
    Long runs = limits.get("runs");
    if (shape.length() == 0 || runs == null || byShape.containsKey(shape.toString())) {
      throw damaged(
          path, start, "begins an entry without 'runs <= N' or without a shape of its own");
    }
    byShape.put(
        shape.toString(),
        new Baseline.Entry(
            sql,
            runs,
            Stream.ofNullable(limits.get("buffers")).mapToLong(Long::longValue).findFirst()));
    return at;
  }

  /** The first line from here on that is no comment, or else the last line. */
  private int nextCode(int from) {
    int at = from;
    while (at < lines.size() - 1 && lines.get(at).startsWith("#")) {
      at++;
    }
    return at;
  }

  private String withoutComment(String line) {
    List<String> readings =
        COMMENT.matcher(line).results().map(comment -> line.substring(0, comment.start())).toList();
    return readings.isEmpty() || presentLines.contains(line)
        ? line
        : readings.stream()
            .filter(presentLines::contains)
            .reduce((shorter, longer) -> longer)
            .orElse(readings.get(0));
  }

  private static SetupException damaged(Path path, int index, String what) {
    return new SetupException(
        "Line %s of %s %s. Mend it, or delete the file and run with -Dplanfacts.baselines=write."
            .formatted(index + 1, path, what));
  }

  static String of(Baseline baseline) {
    StringBuilder text = new StringBuilder(HEADER + baseline.format().number() + "\n");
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
}
