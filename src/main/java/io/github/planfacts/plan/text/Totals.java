package io.github.planfacts.plan.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The lines below a plan's nodes, which are about the whole statement. Only EXPLAIN's text has them
 * when auto_explain gives the JSON.
 */
public final class Totals {
  private static final Pattern TIME =
      Pattern.compile("(?m)^((?:Planning|Execution) Time): ([\\d.]+) ms$");
  private static final Pattern PLANNING = Pattern.compile("(?m)^Planning:((?:\\n .*)*)");
  private static final Pattern OUTPUT = Pattern.compile("(?m)^Serialization:.* output=(\\d+)kB");
  private static final Pattern MEMORY = Pattern.compile("Memory: used=(\\d+)kB");

  private Totals() {}

  /**
   * Adds the text's totals to the JSON of the same execution, under the keys that EXPLAIN has for
   * them.
   *
   * @param hasBuffers whether BUFFERS was on, since the text has no line for none
   */
  public static String addedTo(String json, String text, boolean hasBuffers) {
    String planning = first(PLANNING, text).orElse("");
    List<String> ofPlanning = new ArrayList<>();
    for (String key :
        hasBuffers
            ? List.of("Shared Hit", "Shared Read", "Local Hit", "Local Read")
            : List.<String>of()) {
      Pattern count = Pattern.compile("(?i)Buffers:.*" + key.replace(" ", "[^,\\n]* ") + "=(\\d+)");
      ofPlanning.add(member(key + " Blocks", first(count, planning).orElse("0")));
    }
    first(MEMORY, planning).ifPresent(used -> ofPlanning.add(member("Memory Used", used)));

    List<String> totals =
        new ArrayList<>(List.of(member("Planning", "{" + String.join(",", ofPlanning) + "}")));
    TIME.matcher(text).results().forEach(time -> totals.add(member(time.group(1), time.group(2))));
    first(OUTPUT, text)
        .ifPresent(
            size -> totals.add(member("Serialization", "{" + member("Output Volume", size) + "}")));
    // Of two members with one key, the later counts.
    return new StringBuilder(json)
        .insert(json.lastIndexOf('}'), "," + String.join(",", totals))
        .toString();
  }

  private static Optional<String> first(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).findFirst();
  }

  private static String member(String key, String value) {
    return '"' + key + "\":" + value;
  }
}
