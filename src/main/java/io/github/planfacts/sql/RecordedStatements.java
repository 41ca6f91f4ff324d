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
import java.util.stream.Stream;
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
  private RecordedStatements() {}

  /** One for each text; a prepared batch has its first binds. None, if none can have a plan. */
  static List<Sql> of(ExecutionInfo execution, List<QueryInfo> queries) {
    boolean prepared = execution.getStatementType() != StatementType.STATEMENT;
    List<Sql> texts =
        queries.stream()
            .filter(
                query ->
                    query.getQuery() != null
                        && !(execution.isBatch() && execution.getBatchSize() == 0))
            .map(
                query ->
                    prepared
                        ? Sql.of(query.getQuery(), binds(query))
                        : Sql.of(SqlText.withoutPlaceholders(query.getQuery())))
            .toList();
    return texts.stream()
            .flatMap(text -> SqlText.split(text).stream())
            .map(StatementKind::of)
            .anyMatch(StatementKind::mayHavePlan)
        ? texts
        : List.of();
  }

  /** Whether a bind could not be kept, and so is null. */
  static boolean lostABind(Sql sql) {
    return sql.binds().stream().anyMatch(bind -> bind instanceof Setter setter && setter.isLost());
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

  /** The very call that the application made, so that the bind keeps its type. */
  private static final class Setter implements Bind {
    private final Method method;
    private final @Nullable Object[] arguments;

    Setter(Method method, @Nullable Object[] arguments) {
      this.method = method;
      this.arguments = arguments;
    }

    /**
     * A stream has been read, a large object would be stored again, and an OUT parameter has no
     * value.
     */
    boolean isLost() {
      return !method.getName().startsWith("set")
          || Stream.of(InputStream.class, Reader.class, Blob.class, Clob.class)
              .anyMatch(type -> type.isInstance(arguments[1]));
    }

    @Override
    public void set(PreparedStatement statement, int index) throws SQLException {
      if (isLost()) {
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
