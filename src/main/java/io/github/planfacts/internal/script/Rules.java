package io.github.planfacts.internal.script;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of a script's statements are refused, which are passed over, and which may fail. */
final class Rules {
  static final String RUNS_A_SHELL =
      "would run a shell command, which planfacts never does. Take it out; rows can come from a file, by \\copy.";
  static final String DATABASES = "what creates, alters or drops a database";
  static final String MISSING_ROLES =
      "owners, grants and the like, for roles that cannot be had here";
  static final String OUTPUT = "what only writes output";

  private static final String ROLES = "what manages roles";
  private static final String GAP = "(?:\\s|/\\*.*?\\*/|--[^\n]*+)";
  private static final Pattern COPY_WITH_PROGRAM =
      Pattern.compile("COPY .* (FROM|TO) PROGRAM\\b.*");
  private static final Pattern FOREIGN_TABLE =
      Pattern.compile("(CREATE|ALTER) (FOREIGN )?TABLE .* OPTIONS .*");
  private static final Pattern HOLDS_CODE =
      Pattern.compile(
          "(DO|CALL|WITH|CREATE (OR REPLACE )?(FUNCTION|PROCEDURE)|SELECT(?!.* PG_RESTORE_\\w+_STATS )) .*");
  private static final Pattern COPY = code("\\bCOPY\\b");
  private static final Pattern PROGRAM =
      code("\\b(FROM|TO)" + GAP + "++PROGRAM" + GAP + "*+(E|U&)?['$%]");
  private static final Pattern PROGRAM_OPTION = code("\\bprogram\"?" + GAP + "*+(E|U&)?['$]");
  private static final Pattern BLOCK = Pattern.compile("DO .*");
  private static final Pattern MANAGES_ROLES =
      code(
          "\\b((CREATE|ALTER|DROP)\\s+(ROLE|GROUP|USER(?!\\s+MAPPING))|(DROP|REASSIGN)\\s+OWNED)\\s");
  private static final Pattern MANAGES_DATABASES = code("\\b(CREATE|ALTER|DROP|ON)\\s+DATABASE\\s");
  private static final Pattern OWN_DATABASE = code("current_database\\s*\\(");
  private static final Pattern ENDS_SESSIONS = code("\\bpg_(terminate|cancel)_backend\\s*\\(");
  private static final Pattern MAKES_CONTENT =
      code("\\b(INSERT\\s+INTO|(CREATE|ALTER)\\s+(\\w+\\s+)?(TABLE|INDEX|VIEW))\\s");

  private static final List<Rule> BEYOND_THE_DATABASE =
      List.of(
          new Rule("(CREATE|ALTER|DROP|COMMENT ON) DATABASE .*", DATABASES),
          new Rule("(GRANT|REVOKE) .* ON DATABASE (?!TO |FROM ).*", DATABASES),
          new Rule(
              "(CREATE|ALTER|DROP|COMMENT ON) (ROLE|GROUP|USER(?! MAPPING (FOR|IF))) .*", ROLES),
          new Rule("(DROP|REASSIGN) OWNED .*|(GRANT|REVOKE)(?!.* ON ) .*", ROLES),
          new Rule(
              "ALTER SYSTEM .*|(CREATE|ALTER|DROP|COMMENT ON) TABLESPACE .*|(GRANT|REVOKE) .* ON (TABLESPACE|PARAMETER) (?!TO |FROM ).*",
              "what changes the server"),
          new Rule("(CREATE|ALTER|DROP|COMMENT ON) SUBSCRIPTION .*", "subscriptions"),
          new Rule("SECURITY LABEL .*", "security labels"),
          new Rule("COPY .* TO .*", OUTPUT));

  private static final Pattern NAMES_A_ROLE =
      Pattern.compile(
          "ALTER [^,]* OWNER TO \\S+|(GRANT|REVOKE|ALTER DEFAULT PRIVILEGES|(CREATE|ALTER|DROP) (POLICY|USER MAPPING)) .*"
              + "|CREATE SCHEMA .*AUTHORIZATION \\S+|COMMENT ON (POLICY|SCHEMA|EXTENSION) .*");
  private static final Pattern TAKES_A_ROLE =
      Pattern.compile("SET (SESSION |LOCAL )?(ROLE|SESSION AUTHORIZATION) .*");
  private static final Pattern SETS =
      Pattern.compile("(?:RE)?SET (SESSION |LOCAL )?(?!CONSTRAINTS ).+");
  private static final Pattern SET_CONFIG =
      Pattern.compile("SELECT (PG_CATALOG \\. )?SET_CONFIG \\(\\)");
  private static final String UNDEFINED = "42704";
  private static final String FORBIDDEN = "42501";

  private Rules() {}

  private record Rule(Pattern outline, String what) {
    Rule(String outline, String what) {
      this(Pattern.compile(outline), what);
    }
  }

  /** A failure that leaves the data whole, and what to call the statement then. */
  record Excuse(String what, Predicate<SQLException> covers) {}

  static void refuseShell(ScriptStatement statement) {
    if (statement.is(COPY_WITH_PROGRAM)
        || (statement.is(FOREIGN_TABLE) && has(statement, PROGRAM_OPTION))
        || (statement.is(HOLDS_CODE) && has(statement, COPY) && has(statement, PROGRAM))) {
      // The command is left out, since it may hold a password.
      throw statement.place().error(statement.tokens().get(0) + " ... PROGRAM " + RUNS_A_SHELL);
    }
  }

  /** What to call a statement that reaches beyond its database, and so is never run. */
  static Optional<String> beyondTheDatabase(ScriptStatement statement) {
    boolean isBlock = statement.is(BLOCK);
    if (isBlock
        && (has(statement, MANAGES_ROLES)
            || has(statement, ENDS_SESSIONS)
            || (has(statement, MANAGES_DATABASES) && !has(statement, OWN_DATABASE)))) {
      if (has(statement, MAKES_CONTENT)) {
        throw statement.error(
            "this block manages roles, databases or sessions, which planfacts leaves alone, and also makes content. Split it in two.");
      }
      return Optional.of("DO blocks that manage roles, databases or sessions");
    }
    if (statement.outline().startsWith("SELECT ")
        && statement.is(HOLDS_CODE)
        && has(statement, ENDS_SESSIONS)) {
      return Optional.of("what ends other sessions");
    }
    return BEYOND_THE_DATABASE.stream()
        .filter(rule -> !statement.isFollowedByRows() && statement.is(rule.outline()))
        .map(Rule::what)
        .findFirst();
  }

  static Optional<Excuse> excuse(ScriptStatement statement) {
    if (statement.is(TAKES_A_ROLE)) {
      return Optional.of(new Excuse(MISSING_ROLES, states("22023", FORBIDDEN)));
    }
    if (statement.is(NAMES_A_ROLE)) {
      boolean onlyRoles = statement.outline().matches("(CREATE|ALTER) POLICY .*");
      // A policy can also name a type that does not exist, which is an error of the script's.
      Predicate<SQLException> inPolicy =
          e -> ServerErrors.routine(e).matches("get_role.*|get_relation_policy_oid|AlterPolicy");
      return Optional.of(
          new Excuse(
              MISSING_ROLES,
              onlyRoles ? states(UNDEFINED).and(inPolicy) : states(UNDEFINED, FORBIDDEN)));
    }
    return setting(statement)
        .map(
            name ->
                new Excuse(
                    "the setting " + name + ", which this server does not take",
                    name.matches("default_with_oids|default_tablespace|temp_tablespaces")
                        ? states("0A000", "22023")
                        : states(UNDEFINED)));
  }

  /** The name of the setting that a statement sets, in lower case. */
  static Optional<String> setting(ScriptStatement statement) {
    List<String> tokens = statement.tokens();
    Matcher sets = SETS.matcher(statement.outline());
    if (sets.matches()) {
      String name = tokens.get(sets.group(1) == null ? 1 : 2);
      return Optional.of(ScriptStatement.unquoted(name).toLowerCase(Locale.ROOT));
    }
    return statement.is(SET_CONFIG)
        ? Optional.of(
            tokens
                .get(tokens.size() - 1)
                .replaceFirst("(?s)\\W*([\\w.]*).*", "$1")
                .toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  private static Predicate<SQLException> states(String... states) {
    return e -> e.getSQLState() != null && List.of(states).contains(e.getSQLState());
  }

  private static boolean has(ScriptStatement statement, Pattern code) {
    return code.matcher(statement.text()).find();
  }

  private static Pattern code(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  }
}
