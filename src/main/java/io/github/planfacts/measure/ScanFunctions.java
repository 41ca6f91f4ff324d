package io.github.planfacts.measure;

import io.github.planfacts.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The sizes of the functions that a scan runs for each row, from the output of {@code nm -S}. */
final class ScanFunctions {
  private static final Pattern FUNCTION =
      Pattern.compile("(?m)^\\p{XDigit}+ (\\p{XDigit}+) [tT] (\\S+)$");

  private ScanFunctions() {}

  /**
   * Bytes by name, for the scans of these plans. A compiler's pieces of a function count for it.
   */
  static Map<String, Long> sizes(String symbols, List<Plan> plans) {
    Set<String> names = new TreeSet<>(Set.of("ExecScan"));
    for (Plan plan : plans) {
      plan.nodes().stream()
          .map(node -> node.type().replace(" ", ""))
          .filter(type -> type.matches("\\w+Scan"))
          .forEach(
              type ->
                  names.add("Exec" + type + "(With\\w+|EPQ)?|" + type.replace("Scan", "Next\\w*")));
    }
    Pattern wanted = Pattern.compile("(" + String.join("|", names) + ")(\\..*)?");
    Map<String, Long> sizes = new TreeMap<>();
    FUNCTION
        .matcher(symbols.lines().distinct().collect(Collectors.joining("\n")))
        .results()
        .filter(symbol -> wanted.matcher(symbol.group(2)).matches())
        .forEach(
            symbol ->
                sizes.merge(
                    symbol.group(2).replaceFirst("\\..*", ""),
                    Long.parseLong(symbol.group(1), 16),
                    Long::sum));
    return sizes;
  }
}
