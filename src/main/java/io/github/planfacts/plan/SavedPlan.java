package io.github.planfacts.plan;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the one plan in a text as people save it: framed by psql, quoted, or from a log. */
final class SavedPlan {
  // No line of JSON starts or ends with one of these, so they can go wherever they are.
  private static final String LEFT_FRAME = " \t|│║\uFEFF";
  private static final String RIGHT_FRAME = " \t|│║+↵";
  private static final Pattern START =
      Pattern.compile(
          "(?:^|^QUERY PLAN *[|│║] *|\\bplan: *)(\"?)(\\[\\s*[{\\]\"]|\\{)", Pattern.MULTILINE);

  private SavedPlan() {}

  /** The object that holds the key {@code Plan}. */
  static Map<?, ?> find(String text) {
    String bare = text.lines().map(SavedPlan::unframed).collect(Collectors.joining("\n"));
    Matcher start = START.matcher(bare);
    if (!start.find()) {
      throw new IllegalArgumentException(
          text.indexOf('\0') >= 0
              ? "The plan looks like UTF-16 read as UTF-8. Save it as UTF-8."
              : "This is not a plan in JSON. Use EXPLAIN (FORMAT JSON), not TEXT, YAML or XML.");
    }
    String json = bare.substring(start.start(2));
    Json.Parsed parsed = Json.read(start.group(1).isEmpty() ? json : json.replace("\"\"", "\""));
    List<?> plans = parsed.value() instanceof List<?> list ? list : List.of(parsed.value());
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
