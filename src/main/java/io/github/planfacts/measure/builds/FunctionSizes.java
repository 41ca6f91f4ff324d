package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The size in bytes of each function in two executables. */
record FunctionSizes(Map<String, Long> baseline, Map<String, Long> candidate) {
  private static final Pattern FUNCTION =
      Pattern.compile("\\p{XDigit}+ (\\p{XDigit}+) [tT] ([^.\\s]+)\\S*");
  private static final int MOST_SHOWN = 20;

  /**
   * Reads the output of {@code nm -S}. Pieces that the compiler split off, such as {@code
   * ExecScan.cold}, count toward their function, and so do namesakes in other files.
   */
  static Map<String, Long> parse(String symbols) {
    return symbols
        .lines()
        .distinct()
        .map(FUNCTION::matcher)
        .filter(Matcher::matches)
        .collect(
            Collectors.toMap(
                symbol -> symbol.group(2),
                symbol -> Long.parseLong(symbol.group(1), 16),
                Long::sum));
  }

  private FunctionFigures figures() {
    return new FunctionFigures(baseline, candidate);
  }

  String text() {
    if (baseline.isEmpty() || candidate.isEmpty()) {
      return "Function sizes need nm beside the server, and symbols.\n";
    }
    List<String> changed = figures().changed();
    if (changed.isEmpty()) {
      return "No function differs in size between the two executables.\n";
    }
    Table table = table(changed.stream().limit(MOST_SHOWN).sorted().toList(), Text::grouped);
    if (changed.size() > 1) {
      table.add(
          List.of(
              "all " + Text.grouped(changed.size()) + " that differ",
              total(baseline, changed),
              total(candidate, changed)));
    }
    return table.text(Mail.WIDTH)
        + "\nThese are the functions whose size differs"
        + (changed.size() > MOST_SHOWN ? " most" : "")
        + ". One without a size\nis absent, inlined or stripped.\n";
  }

  String csv() {
    return table(figures().changed(), String::valueOf).csv();
  }

  private Table table(List<String> names, Function<Long, String> format) {
    Table table = new Table(List.of("function, bytes", "baseline", "candidate"));
    names.forEach(name -> table.add(figures().row(name, format)));
    return table;
  }

  private static String total(Map<String, Long> sizes, List<String> names) {
    return Text.grouped(names.stream().mapToLong(name -> sizes.getOrDefault(name, 0L)).sum());
  }
}
