package io.github.planfacts.server.script;

import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * An error that leaves the data complete, so that the load can go on.
 *
 * @param what how the notice describes the skipped statement
 * @param covers accepts the exceptions that are tolerated
 */
record ToleratedError(String what, Predicate<SQLException> covers) {
  private static final String MISSING_ROLES =
      "owners, grants and the like, for roles that cannot be had here";
  private static final Pattern NAMES_A_ROLE =
      Pattern.compile(
          "ALTER [^,]* OWNER TO \\S+|(GRANT|REVOKE|ALTER DEFAULT PRIVILEGES|(CREATE|ALTER|DROP) USER MAPPING) .*"
              + "|CREATE SCHEMA .*AUTHORIZATION \\S+|(DROP|COMMENT ON) POLICY .*|COMMENT ON (SCHEMA|EXTENSION) .*");
  private static final Pattern POLICY = Pattern.compile("(CREATE|ALTER) POLICY .*");
  private static final Pattern TAKES_A_ROLE =
      Pattern.compile("SET (SESSION |LOCAL )?(ROLE|SESSION AUTHORIZATION) .*");
  private static final Pattern CLEANS =
      Pattern.compile(
          "DROP .*|ALTER (FOREIGN )?TABLE .* DROP .*|SELECT PG_CATALOG \\. LO_UNLINK \\(\\)");
  private static final Pattern STATISTICS =
      Pattern.compile("SELECT .* PG_RESTORE_\\w+_STATS \\(\\)");
  private static final String UNDEFINED = "42704";
  private static final String NO_FUNCTION = "42883";
  private static final String FORBIDDEN = "42501";

  /**
   * Tolerates a drop of a missing object. {@code pg_dump --clean} writes such drops before it
   * creates anything.
   */
  static Optional<ToleratedError> ofOpeningDrop(ScriptStatement statement) {
    return statement.is(CLEANS)
        ? Optional.of(
            new ToleratedError(
                "opening drops of what is not there",
                states("42P01", "3F000", NO_FUNCTION, UNDEFINED)))
        : Optional.empty();
  }

  static Optional<ToleratedError> of(ScriptStatement statement) {
    if (statement.is(TAKES_A_ROLE)) {
      return Optional.of(new ToleratedError(MISSING_ROLES, states("22023", FORBIDDEN)));
    } else if (statement.is(NAMES_A_ROLE)) {
      return Optional.of(new ToleratedError(MISSING_ROLES, states(UNDEFINED, FORBIDDEN)));
    } else if (statement.is(POLICY)) {
      // A missing type has the same SQLSTATE as a missing role, but is an error in the script.
      return Optional.of(
          new ToleratedError(
              MISSING_ROLES,
              states(UNDEFINED)
                  .and(
                      e -> SetupErrors.routine(e).matches("get_role.*|.*policy_oid|AlterPolicy"))));
    } else if (statement.is(STATISTICS)) {
      return Optional.of(
          new ToleratedError("statistics that this version cannot restore", states(NO_FUNCTION)));
    }
    return statement
        .setting()
        .map(
            name ->
                new ToleratedError(
                    "the setting " + name + ", which this server does not take",
                    name.matches("default_with_oids|default_tablespace|temp_tablespaces")
                        ? states("0A000", "22023")
                        : states(UNDEFINED)));
  }

  private static Predicate<SQLException> states(String... states) {
    return e -> e.getSQLState() != null && List.of(states).contains(e.getSQLState());
  }
}
