package io.github.planfacts.plan.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The conditions of one node. Each is parsed once, when it is first asked for. */
public final class ParsedConditions {
  private final Map<?, ?> node;
  private final Optional<String> alias;
  private final Map<String, List<Clause>> parsed = new HashMap<>();

  /** The alias is that of the table that the node scans, if it scans one. */
  public ParsedConditions(Map<?, ?> node, Optional<String> alias) {
    this.node = node;
    this.alias = alias;
  }

  /** The clauses under a key such as {@code Filter}. There are none if the node lacks the key. */
  public synchronized List<Clause> under(String key) {
    return node.get(key) instanceof String condition
        ? parsed.computeIfAbsent(key, absent -> ExpressionParser.clauses(condition, alias))
        : List.of();
  }
}
