package io.github.planfacts.plan.json;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the one plan in a text as people save it: framed by psql, quoted, or from a log. */
public final class SavedPlan {
  // No line of JSON starts or ends with one of these, so they can go wherever they are.
  private static final String LEFT_FRAME = " \t|│║\uFEFF";
  private static final String RIGHT_FRAME = " \t|│║+↵";
  private static final Pattern START =
      Pattern.compile(
          "(?:^|^QUERY PLAN *[|│║] *|\\bplan: *)(\"?)(\\[\\s*[{\\]\"]|\\{)", Pattern.MULTILINE);

  private SavedPlan() {}

  /** The object that holds the key {@code Plan}. */
  public static Map<?, ?> find(String text) {
    String bare =
        isServersOwn(text)
            ? text
            : text.lines().map(SavedPlan::unframed).collect(Collectors.joining("\n"));
    Matcher start = START.matcher(bare);
    if (!start.find()) {
      throw text.indexOf('\0') >= 0
          ? new IllegalArgumentException(
              "The plan looks like UTF-16 read as UTF-8. Save it as UTF-8.")
          : notJson();
    }
    String json = bare.substring(start.start(2));
    Json.Parsed parsed = Json.read(start.group(1).isEmpty() ? json : json.replace("\"\"", "\""));
    Object cell = onlyCell(parsed.value());
    if (cell instanceof String quoted
        && !parsed.value().equals(List.of(quoted))
        && !parsed.rest().contains("Plan")) {
      return find(quoted);
    }
    List<?> plans = cell instanceof List<?> list ? list : List.of(cell);
    if (!plans.isEmpty()
        && plans.stream()
            .allMatch(
                row ->
                    row instanceof Map<?, ?>
                        && onlyCell(row) instanceof String line
                        && !line.contains("\"Plan\""))) {
      throw notJson();
    }
    if (plans.size() > 1 || parsed.rest().contains("\"Plan\"")) {
      throw new IllegalArgumentException(
          "There is more than one plan here, as when a rule rewrites a statement into several."
              + " Take them one at a time.");
    }
    if (plans.isEmpty()
        || !(plans.get(0) instanceof Map<?, ?> plan && plan.get("Plan") instanceof Map<?, ?>)) {
      throw new IllegalArgumentException(
          "The JSON has no \"Plan\". EXPLAIN (FORMAT JSON) gives none for a utility statement,"
              + " or for one that a rule rewrites to nothing.");
    }
    return plan;
  }

  private static IllegalArgumentException notJson() {
    return new IllegalArgumentException(
        "This is not a plan in JSON. Use EXPLAIN (FORMAT JSON), not TEXT, YAML or XML.");
  }

  private static boolean isServersOwn(String text) {
    return text.startsWith("[\n  {\n") && text.endsWith("\n  }\n]");
  }

  /** A client exports a result as rows of named cells, perhaps under the name of the query. */
  private static Object onlyCell(Object exported) {
    Object inner = exported;
    while (true) {
      if (inner instanceof List<?> rows && rows.size() == 1) {
        inner = Objects.requireNonNull(rows.get(0));
      } else if (inner instanceof Map<?, ?> row && row.size() == 1 && !row.containsKey("Plan")) {
        inner = Objects.requireNonNull(row.values().iterator().next());
      } else {
        return inner;
      }
    }
  }

  private static String unframed(String line) {
    int from = 0;
    int to = line.length();
    while (from < to && LEFT_FRAME.indexOf(line.charAt(from)) >= 0) {
      from++;
    }
    while (to > from && RIGHT_FRAME.indexOf(line.charAt(to - 1)) >= 0) {
      to--;
    }
    return line.substring(from, to);
  }
}
