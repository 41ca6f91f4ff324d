package io.github.planfacts.sql;

import io.github.planfacts.internal.Text;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.ttddyy.dsproxy.ExecutionInfo;
import net.ttddyy.dsproxy.QueryInfo;
import net.ttddyy.dsproxy.StatementType;
import net.ttddyy.dsproxy.proxy.ParameterSetOperation;
import org.jspecify.annotations.Nullable;

/**
 * Turns the calls that the application made on a JDBC statement into statements that can be run
 * again.
 */
final class RecordedStatements {
  // A word after a semicolon in a literal matches too, which costs nothing but a look.
  private static final Pattern MAY_HAVE_PLAN =
      Pattern.compile(
          "(?i)(^|;)[\\s(]*(\\{|(SELECT|INSERT|UPDATE|DELETE|MERGE|WITH|VALUES|TABLE|CALL|DO|EXECUTE)\\b)");

  private RecordedStatements() {}

  /** One for each different text; a prepared batch has its first binds. */
  static List<Sql> of(ExecutionInfo execution, List<QueryInfo> queries) {
    boolean prepared = execution.getStatementType() != StatementType.STATEMENT;
    return queries.stream()
        .filter(
            query ->
                query.getQuery() != null
                    && MAY_HAVE_PLAN.matcher(Statements.uncommented(query.getQuery())).find())
        .filter(query -> !(prepared && execution.isBatch() && execution.getBatchSize() == 0))
        .map(
            query ->
                prepared
                    ? Sql.of(query.getQuery(), binds(query))
                    : Sql.of(withoutPlaceholders(query.getQuery())))
        .toList();
  }

  private static Object[] binds(QueryInfo query) {
    Map<Integer, Bind> byIndex = new TreeMap<>();
    for (ParameterSetOperation call :
        query.getParametersList().stream().findFirst().orElse(List.of())) {
      if (call.getArgs()[0] instanceof Integer index) {
        byIndex.put(index, new Setter(call.getMethod(), call.getArgs().clone()));
      }
    }
    return byIndex.values().toArray();
  }

  /** In a plain statement, a question mark is an operator. */
  private static String withoutPlaceholders(String sql) {
    return Statements.QUOTED_OR_PLACEHOLDER
        .matcher(sql)
        .replaceAll(
            part -> part.group().equals("?") ? "??" : Matcher.quoteReplacement(part.group()));
  }

  /** The very call that the application made, so that the bind keeps its type. */
  private static final class Setter implements Bind {
    private final Method method;
    private final @Nullable Object[] arguments;

    Setter(Method method, @Nullable Object[] arguments) {
      this.method = method;
      this.arguments = arguments;
    }

    @Override
    public void set(PreparedStatement statement, int index) throws SQLException {
      // A stream has been read, a large object would be stored again, and an OUT parameter has no
      // value.
      Object value = arguments[1];
      if (value instanceof InputStream
          || value instanceof Reader
          || value instanceof Blob
          || value instanceof Clob
          || !method.getName().startsWith("set")) {
        statement.setNull(index, Types.OTHER);
        return;
      }
      @Nullable Object[] moved = arguments.clone();
      moved[0] = index;
      try {
        method.invoke(statement, moved);
      } catch (ReflectiveOperationException e) {
        throw new SQLException("Could not repeat " + method.getName() + ": " + e.getCause(), e);
      }
    }

    @Override
    public String toString() {
      Object value = method.getName().equals("setNull") ? null : arguments[1];
      return Text.brief(Sql.describe(value), 36) + " by " + method.getName();
    }
  }
}
