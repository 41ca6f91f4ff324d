package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.WasteFinder;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A statement that another sets off, through a trigger, a foreign key or a function.
 *
 * @param plan that of its heaviest call
 */
record NestedStatement(String text, Plan plan, double calls) {
  private static final int MOST_JUDGED = 10;

  /** The server writes its own queries for foreign keys in this one way. */
  private static final Pattern OF_FOREIGN_KEY =
      Pattern.compile(
          "(?s)(SELECT 1 FROM|DELETE FROM|UPDATE) (ONLY )?\".* WHERE \\$1(::\\S+)? OPERATOR\\(.*");

  /** One for each text and shape, the heaviest first. */
  static List<NestedStatement> among(Stream<Plan> plans) {
    Map<List<String>, NestedStatement> kinds = new LinkedHashMap<>();
    plans.forEach(
        plan -> {
          String text = plan.queryText();
          kinds.merge(
              List.of(text, plan.shape()),
              new NestedStatement(text, plan, 1),
              (one, other) ->
                  new NestedStatement(
                      text,
                      buffers(one.plan) >= buffers(other.plan) ? one.plan : other.plan,
                      one.calls + 1));
        });
    return kinds.values().stream()
        .sorted(Comparator.comparingDouble(kind -> -kind.calls * buffers(kind.plan)))
        .limit(MOST_JUDGED)
        .toList();
  }

  private static double buffers(Plan plan) {
    return (double) plan.root().buffers().orElse(0);
  }

  /** Whether it is the statement itself, which a capture keeps among those that it set off. */
  boolean isOf(Sql sql) {
    return withUnnumberedBinds(Tokens.of(sql.text()))
        .contains(withUnnumberedBinds(Tokens.ofServer(text.strip())));
  }

  private static String withUnnumberedBinds(Tokens tokens) {
    return tokens.rewrite(
        at ->
            switch (tokens.get(at).kind()) {
              case PLACEHOLDER, PARAMETER -> "$";
              default -> tokens.get(at).text().replace("??", "?");
            });
  }

  NestedStatement times(double factor) {
    return new NestedStatement(text, plan, calls * factor);
  }

  Cost cost() {
    return new WasteFinder(plan, text, calls).cost();
  }

  List<Waste> wastes(DatabaseQuestions database) throws SQLException {
    Waste.Nested nested = new Waste.Nested(text, OF_FOREIGN_KEY.matcher(text).matches());
    return new WasteFinder(plan, text, calls)
        .wastes(database).stream().map(waste -> waste.in(nested)).toList();
  }
}
