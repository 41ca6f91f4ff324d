package io.github.planfacts.server.script;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the statements that would affect something outside their database, or run a shell. */
final class ScriptLimits {
  static final String RUNS_A_SHELL =
      "would run a shell command, which planfacts never does. Take it out; rows can come from a file, by \\copy.";
  static final String DATABASES = "what creates, alters or drops a database";
  static final String OUTPUT = "what only writes output";

  static final String CONNECT = "\\connect, to stay in this database";
  private static final String ROLES = "what manages roles";
  private static final String SHARED_CATALOG =
      "(PG_CATALOG ?\\. ?)?PG_(DATABASE|AUTHID|AUTH_MEMBERS|TABLESPACE|DB_ROLE_SETTING)\\b";
  private static final List<Rule> BY_OUTLINE =
      List.of(
          new Rule("(CREATE|ALTER|DROP|COMMENT ON) DATABASE .*", DATABASES),
          new Rule("(GRANT|REVOKE) .* ON DATABASE (?!TO |FROM ).*", DATABASES),
          new Rule(
              "(CREATE|ALTER|DROP|COMMENT ON) (ROLE|GROUP|USER(?! MAPPING (FOR|IF))) .*", ROLES),
          new Rule("(DROP|REASSIGN) OWNED .*|(GRANT|REVOKE)(?!.* ON ) .*", ROLES),
          new Rule(
              "ALTER SYSTEM .*|(CREATE|ALTER|DROP|COMMENT ON) TABLESPACE .*|(GRANT|REVOKE) .* ON (TABLESPACE|PARAMETER) (?!TO |FROM ).*"
                  + "|(UPDATE|DELETE FROM) "
                  + SHARED_CATALOG
                  + ".*",
              "what changes the server"),
          new Rule("(CREATE|ALTER|DROP|COMMENT ON) SUBSCRIPTION .*", "subscriptions"),
          new Rule("SECURITY LABEL .*", "security labels"),
          new Rule("COPY .* TO .*", OUTPUT));
  private static final Pattern CONTAINS_NEXT_STATEMENT =
      Pattern.compile(".* (CREATE (TABLE|INDEX|SCHEMA|EXTENSION)|INSERT INTO) .*");

  private static final Pattern QUERY =
      Pattern.compile("(WITH|SELECT(?!.* PG_RESTORE_\\w+_STATS )) .*");
  private static final Pattern HOLDS_CODE =
      Pattern.compile(
          "(DO|CALL|COPY|CREATE (OR REPLACE )?(FUNCTION|PROCEDURE)|(CREATE|ALTER) .*TABLE .* OPTIONS) .*|"
              + QUERY);
  private static final Pattern COPY_WITH_PROGRAM =
      Pattern.compile("COPY .* (FROM|TO) PROGRAM\\b.*");
  private static final Pattern PROGRAM =
      Pattern.compile(
          "(?s)\\bCOPY\\s.*\\b(FROM|TO)\\s+PROGRAM\\s*E?['$%]|\\bOPTIONS\\s*\\(.*\\bPROGRAM\\s*E?['$%]");
  private static final Pattern SERVER_FUNCTION =
      Pattern.compile("\\bPG_((TERMINATE|CANCEL)_BACKEND|\\w+_REPLICATION_SLOT|PROMOTE)\\s*\\(");
  private static final Pattern STEP_OUTSIDE_DATABASE =
      Pattern.compile(
          "(?s)(^|')\\s*((CREATE|ALTER|DROP|COMMENT\\s+ON)\\s+(ROLE|GROUP|USER(?!\\s+MAPPING)|DATABASE(?!.*CURRENT_DATABASE))\\s"
              + "|(DROP|REASSIGN)\\s+OWNED\\s|COPY\\s.*\\sTO\\s|(UPDATE|DELETE\\s+FROM)\\s+"
              + SHARED_CATALOG
              + "|(GRANT|REVOKE)\\s(?!.*\\sON\\s)|(GRANT|REVOKE)\\s.*\\sON\\s+DATABASE\\s)|"
              + SERVER_FUNCTION);
  private static final Pattern STEP_WITH_EFFECT =
      Pattern.compile(
          "(?s)(CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|COPY|CALL|PERFORM|WITH|EXECUTE(?!.*'\\s*(GRANT|REVOKE)\\s))\\s(?!\\s*DEFAULT\\s+PRIVILEGES).*");

  private ScriptLimits() {}

  private record Rule(Pattern outline, String what) {
    Rule(String outline, String what) {
      this(Pattern.compile(outline), what);
    }
  }

  static void refuseShell(ScriptStatement statement) {
    if (statement.is(COPY_WITH_PROGRAM)
        || (statement.is(HOLDS_CODE)
            && SearchableCode.stepsWithStrings(statement).stream()
                .anyMatch(PROGRAM.asPredicate()))) {
      // The command is left out, since it may hold a password.
      throw statement.place().error(statement.tokens().get(0) + " ... PROGRAM " + RUNS_A_SHELL);
    }
  }

  /**
   * Returns a description of the statement if it affects something outside its database and so must
   * not be run. Otherwise returns an empty value.
   */
  static Optional<String> beyondTheDatabase(ScriptStatement statement) {
    if (statement.outline().startsWith("DO ")) {
      return ofBlock(statement);
    }
    if (statement.is(QUERY)
        && SearchableCode.steps(statement).stream().anyMatch(SERVER_FUNCTION.asPredicate())) {
      return Optional.of("what ends other sessions, or manages replication");
    }
    Optional<String> what =
        BY_OUTLINE.stream()
            .filter(rule -> statement.is(rule.outline()) && !statement.isFollowedByRows())
            .map(Rule::what)
            .findFirst();
    if (what.isPresent() && statement.is(CONTAINS_NEXT_STATEMENT)) {
      throw statement.error("this runs on into another statement. Add the missing semicolon.");
    }
    return what;
  }

  private static Optional<String> ofBlock(ScriptStatement block) {
    List<String> steps = SearchableCode.steps(block);
    if (steps.stream().noneMatch(STEP_OUTSIDE_DATABASE.asPredicate())) {
      return Optional.empty();
    }
    if (steps.stream()
        .filter(STEP_OUTSIDE_DATABASE.asPredicate().negate())
        .anyMatch(STEP_WITH_EFFECT.asMatchPredicate())) {
      throw block.error(
          "this block manages roles, databases, sessions or files, which planfacts leaves alone, and does more. Split it in two.");
    }
    return Optional.of("DO blocks that manage roles, databases, sessions or files");
  }
}
