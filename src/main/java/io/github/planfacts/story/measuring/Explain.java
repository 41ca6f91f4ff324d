package io.github.planfacts.story.measuring;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.CatalogFacts;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.plan.text.Totals;
import io.github.planfacts.server.script.Reply;
import io.github.planfacts.server.script.ScriptSession;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.sql.ExplainOption;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.AutoExplain;
import io.github.planfacts.sql.statement.ExplainCommand;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.StatementKind;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs one statement under EXPLAIN, once and for good. Nothing is asked of the session before it,
 * since that would warm the caches that psql would find cold.
 */
public final class Explain {
  public static final String NO_AUTO_EXPLAIN =
      "This server cannot load auto_explain, so an execution gives no text. Install PostgreSQL's contrib modules, and connect as a superuser.";

  private static final ExplainCommand BARE =
      new ExplainCommand(new TreeMap<>(Map.of("analyze", "on", "buffers", "on")), 0);
  private static final Map<String, String> AS_TEXT = Map.of("format", "text");
  private static final Map<String, String> AS_JSON =
      Map.of("format", "json", "timing", "off", "summary", "off");

  private final ScriptStatement statement;
  private final ScriptSession session;
  private final ExplainCommand command;
  private final Sql sql;
  private final String explained;

  public Explain(ScriptStatement statement, String name, ScriptSession session) {
    Tokens tokens = Tokens.ofServer(statement.text());
    this.statement = statement;
    this.session = session;
    this.command = ExplainCommand.of(tokens).orElse(BARE);
    this.explained = statement.text().substring(tokens.get(command.start()).start());
    Set<String> options = command.optionsOn(0);
    this.sql =
        Sql.of(SqlText.withoutPlaceholders(explained))
            .named(name)
            .explaining(
                Stream.of(ExplainOption.values())
                    .filter(option -> options.contains(option.name().toLowerCase(Locale.ROOT)))
                    .toArray(ExplainOption[]::new));
  }

  /** The statement without its EXPLAIN. */
  public Sql sql() {
    return sql;
  }

  /** This is false for an EXPLAIN without ANALYZE. */
  public boolean executes() {
    return command.executes();
  }

  /** EXPLAIN takes a DECLARE too, but then leaves no cursor. */
  public static boolean hasPlan(ScriptStatement statement) {
    Tokens tokens = Tokens.ofServer(statement.text());
    int start = ExplainCommand.of(tokens).map(ExplainCommand::start).orElse(0);
    return StatementKind.isExplainable(Sql.of(tokens.text(start, tokens.size())))
        && !tokens.is(0, "declare");
  }

  /** Without auto_explain the text takes an EXPLAIN of its own, and so is a choice. */
  public Explained run(boolean needsText) throws SQLException {
    Set<String> options =
        command.optionsOn(session.connection().getMetaData().getDatabaseMajorVersion());
    if (!command.executes()) {
      // The first of the two finds the caches as psql would, so the planner's figures are the
      // text's.
      String text = lines(send(AS_TEXT));
      String json = lines(send(AS_JSON));
      Plan plan = parsed(Totals.addedTo(json, text, options.contains("buffers")));
      return explained(plan, json, Optional.of(text), options, options);
    }
    if (AutoExplain.load(session.connection())) {
      return inBothForms(options);
    }
    Set<String> textOptions =
        options.stream().filter(Set.of("costs", "verbose")::contains).collect(Collectors.toSet());
    Optional<String> text = Optional.empty();
    if (needsText) {
      String plain =
          "EXPLAIN (COSTS %s, VERBOSE %s) "
              .formatted(options.contains("costs"), options.contains("verbose"));
      text = Optional.of(lines(send(List.of(), plain + explained, List.of())));
    }
    String json = lines(send(AS_JSON));
    return explained(parsed(json), json, text, options, textOptions);
  }

  /** EXPLAIN returns the text while auto_explain sends the JSON. */
  private Explained inBothForms(Set<String> options) {
    List<String> on =
        AutoExplain.statements(
            Map.of(
                "log_timing",
                "off",
                "log_nested_statements",
                "off",
                "log_settings",
                "off",
                "log_wal",
                String.valueOf(options.contains("wal")),
                "log_verbose",
                String.valueOf(options.contains("verbose"))),
            false);
    // It is turned off before the commit, whose deferred triggers have plans too.
    Reply result =
        send(
            on,
            command.prefix(AS_TEXT) + explained,
            List.of("SET auto_explain.log_min_duration = -1"));
    String json =
        AutoExplain.ownPlan(result.messages())
            .orElseThrow(
                () ->
                    statement.error(
                        "this did not run as exactly one plan, as when a rule rewrites it, or IF NOT EXISTS finds its table. Measure another statement."));
    Plan plan = parsed(Totals.addedTo(json, lines(result), options.contains("buffers")));
    return explained(plan, json, Optional.of(lines(result)), options, options);
  }

  private Plan parsed(String json) {
    try {
      return Plan.fromJson(json);
    } catch (IllegalArgumentException e) {
      throw statement.error(String.valueOf(e.getMessage()));
    }
  }

  private Explained explained(
      Plan plan, String json, Optional<String> text, Set<String> options, Set<String> textOptions) {
    CatalogFacts unasked =
        new CatalogFacts("", TableContent.ROWS, List.of(), List.of(), Optional.empty());
    PlanOrigin origin =
        new PlanOrigin(
            sql.name(),
            sql.text(),
            Passwords.masked(statement.text()),
            text.map(Passwords::masked),
            Passwords.masked(json),
            unasked,
            List.of(),
            Optional.empty(),
            Optional.empty());
    return new Explained(plan.from(origin), options, textOptions);
  }

  private Reply send(Map<String, String> options) {
    return send(List.of(), command.prefix(options) + explained, List.of());
  }

  private Reply send(List<String> before, String explain, List<String> after) {
    try {
      return session.query(
          Stream.of(before, List.of(explain), after).flatMap(List::stream).toArray(String[]::new));
    } catch (SQLException e) {
      throw statement.error(explain, e);
    }
  }

  private static String lines(Reply result) {
    return String.join("\n", result.values());
  }
}
