package io.github.planfacts.sql.statement;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.Bind;
import io.github.planfacts.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Parser;

/** Prepares users' SQL. */
public final class Statements {
  private Statements() {}

  /**
   * Prepares and binds a statement that never becomes a named one on the server. By default pgjdbc
   * names it after five runs, and after five more the server may switch to a generic plan, which
   * EXPLAIN with binds does not show.
   */
  public static PreparedStatement prepare(
      Connection connection, String text, List<@Nullable Object> binds) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text);
    try {
      statement.unwrap(PGStatement.class).setPrepareThreshold(0);
      bind(statement, binds);
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  public static void bind(PreparedStatement statement, List<@Nullable Object> binds)
      throws SQLException {
    for (int i = 0; i < binds.size(); i++) {
      if (binds.get(i) instanceof Bind bind) {
        bind.set(statement, i + 1);
      } else {
        statement.setObject(i + 1, binds.get(i));
      }
    }
  }

  /**
   * Returns the statement as the server gets it, with {@code $1} for {@code ?}. Fails if the text
   * has several statements, because EXPLAIN would apply to the first and the others would really
   * run.
   */
  public static String single(Sql sql) throws SQLException {
    List<NativeQuery> statements = split(sql.text());
    if (statements.size() != 1 || endsTransaction(Tokens.ofServer(statements.get(0).nativeSql))) {
      throw new SetupException(
          "Expected one query or change, but got: '%s'. Run anything else with execute."
              .formatted(Text.brief(sql.text(), 200)));
    }
    NativeQuery statement = statements.get(0);
    if (statement.bindPositions.length != sql.binds().size()) {
      throw new SetupException(
          "The statement has %s and %s: %s\nWrite ? for a bind, and ?? for a question mark."
              .formatted(
                  Text.counted(statement.bindPositions.length, "placeholder"),
                  Text.counted(sql.binds().size(), "bind"),
                  Text.brief(sql.text(), 200)));
    }
    return statement.nativeSql;
  }

  /** Returns a bind's value, shortened for a message. */
  public static String describe(@Nullable Object bind) {
    String shown = Arrays.deepToString(new @Nullable Object[] {bind});
    return Text.brief(shown.substring(1, shown.length() - 1), 60);
  }

  private static boolean endsTransaction(Tokens statement) {
    return statement.isAny(0, "commit", "end", "rollback", "abort")
        || statement.is(0, "prepare", "transaction");
  }

  /** Splits a text into its statements, in the form that the server gets. */
  private static List<NativeQuery> split(String text) throws SQLException {
    return Parser.parseJdbcSql(text, true, true, true, false, true).stream()
        .filter(statement -> Tokens.ofServer(statement.nativeSql).size() > 0)
        .toList();
  }
}
