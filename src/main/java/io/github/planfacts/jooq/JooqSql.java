package io.github.planfacts.jooq;

import io.github.planfacts.SetupException;
import io.github.planfacts.sql.Bind;
import io.github.planfacts.sql.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jooq.Configuration;
import org.jooq.DSLContext;
import org.jooq.Query;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** Turns a jOOQ query into an {@link Sql}. */
public final class JooqSql {
  private JooqSql() {}

  /**
   * The query's SQL, with each bind set as jOOQ would set it: through its converter and binding,
   * and with its JDBC type. An attached query keeps its settings, such as a schema mapping.
   */
  @SuppressWarnings({
    "deprecation",
    "removal"
  }) // bindContext is the one way to bind without running.
  public static Sql of(Query query) {
    Configuration attached = query.configuration();
    DSLContext context =
        attached == null
            ? DSL.using(SQLDialect.POSTGRES)
            : DSL.using(SQLDialect.POSTGRES, attached.settings());
    String sql = context.render(query);
    List<Bind> binds = new ArrayList<>();
    context.bindContext(recorder(binds)).visit(query);
    return Sql.of(sql, binds.toArray());
  }

  private static PreparedStatement recorder(List<Bind> binds) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (!method.getName().startsWith("set") || method.getParameterCount() < 2) {
            throw new SetupException(
                "A binding of this jOOQ query needs a live connection (it called %s). Use Sql.of with a Bind."
                    .formatted(method.getName()));
          }
          binds.add(new RecordedBind(method, Arrays.asList(arguments)));
          return null;
        };
    return (PreparedStatement)
        Proxy.newProxyInstance(
            JooqSql.class.getClassLoader(), new Class<?>[] {PreparedStatement.class}, handler);
  }

  /** A call such as {@code setLong(1, 42)}, to be made again on a real statement. */
  private record RecordedBind(Method setter, List<Object> arguments) implements Bind {
    @Override
    public void set(PreparedStatement statement, int index) throws SQLException {
      Object[] call = arguments.toArray();
      call[0] = index;
      try {
        setter.invoke(statement, call);
      } catch (InvocationTargetException | IllegalAccessException e) {
        throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
      }
    }

    @Override
    public String toString() {
      return setter.getName().equals("setNull") ? "null" : String.valueOf(arguments.get(1));
    }
  }
}
