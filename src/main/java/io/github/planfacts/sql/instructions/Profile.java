package io.github.planfacts.sql.instructions;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What callgrind counted in one run of a statement.
 *
 * @param planning the instructions within the planner, if it was called
 * @param execution those within the executor, if it was called
 * @param byFunction each function's own, without those of the functions that it calls
 */
public record Profile(OptionalLong planning, OptionalLong execution, Map<String, Long> byFunction) {
  /** Stands for all the functions that have no symbol, whose addresses differ between builds. */
  public static final String UNNAMED = "(without a symbol)";

  private static final Pattern COST = Pattern.compile("\\d+ \\d+");
  private static final String PLANNER = "standard_planner";

  /**
   * Reads a dump that has neither its names nor its positions compressed. A line of costs belongs
   * to the last {@code fn}, unless it follows a line of {@code calls}: then it is all that the last
   * {@code cfn} took. A recursive call has a name of its own, and so is not counted twice.
   */
  static Profile parse(String dump, String executor) {
    Map<String, Long> own = new HashMap<>();
    Map<String, Long> within = new HashMap<>();
    String function = "";
    String called = "";
    boolean isCall = false;
    for (String line : dump.lines().toList()) {
      if (line.startsWith("fn=")) {
        function = plainName(line.substring("fn=".length()));
      } else if (line.startsWith("cfn=")) {
        called = line.substring("cfn=".length());
      } else if (COST.matcher(line).matches()) {
        long cost = Long.parseLong(line.substring(line.indexOf(' ') + 1));
        (isCall ? within : own).merge(isCall ? called : function, cost, Long::sum);
      }
      isCall = line.startsWith("calls=");
    }
    return new Profile(count(within, PLANNER), count(within, executor), Map.copyOf(own));
  }

  /** Both together. */
  public long total() {
    return planning.orElse(0) + execution.orElse(0);
  }

  /** Pieces that the compiler split off, such as {@code ExecScan.cold}, count as their function. */
  private static String plainName(String symbol) {
    return symbol.startsWith("0x") ? UNNAMED : symbol.replaceFirst("(?<=.)[.'@].*", "");
  }

  private static OptionalLong count(Map<String, Long> within, String function) {
    return Stream.ofNullable(within.get(function)).mapToLong(Long::longValue).findFirst();
  }
}
