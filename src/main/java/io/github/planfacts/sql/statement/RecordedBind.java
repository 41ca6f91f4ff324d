package io.github.planfacts.sql.statement;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.Bind;
import io.github.planfacts.sql.Sql;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.util.Arrays;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PgArray;
import org.postgresql.util.PGobject;

/** The very call by which the application set a bind, so that the bind keeps its type. */
public final class RecordedBind implements Bind {
  private static final long BYTES_OF_A_NUMBER = 16;
  private static final long BYTES_OF_A_STREAM = 1 << 20;

  private final Method method;
  private final @Nullable Object[] arguments;

  public RecordedBind(Method method, @Nullable Object[] arguments) {
    this.method = method;
    this.arguments = arguments.clone();
    this.arguments[1] = asItIsNow(arguments[1]);
  }

  /** An array as the driver has read it. */
  private record ArrayLiteral(String baseType, String text) {
    Array on(BaseConnection connection) throws SQLException {
      return new PgArray(connection, connection.getTypeInfo().getPGArrayType(baseType), text);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** The driver reads a value when it is bound, so the application may then free or change it. */
  private static @Nullable Object asItIsNow(@Nullable Object value) {
    if (value instanceof Array array) {
      try {
        return new ArrayLiteral(array.getBaseTypeName(), array.toString());
      } catch (SQLException unreadable) {
        return value; // Binding it again fails too, and says why.
      }
    }
    boolean canChange =
        value instanceof java.util.Date
            || value instanceof PGobject
            || (value != null && value.getClass().isArray() && !(value instanceof byte[]));
    return canChange ? ObjectUtils.cloneIfPossible(value) : value;
  }

  public static boolean anyIsLost(Sql sql) {
    return sql.binds().stream()
        .anyMatch(bind -> bind instanceof RecordedBind recorded && recorded.isLost());
  }

  /** Roughly the memory that a statement's binds take. */
  public static long bytesOf(Sql sql) {
    return sql.binds().stream()
        .mapToLong(
            bind ->
                bind instanceof RecordedBind recorded && !recorded.isLost()
                    ? 100 + recorded.bytes()
                    : 100)
        .sum();
  }

  /** The same bind, without the stream that it may hold on to. */
  public Bind kept() {
    return isLost() && !isOutput()
        ? new RecordedBind(
            method, new @Nullable Object[] {arguments[0], InputStream.nullInputStream()})
        : this;
  }

  /** The same call with another text. */
  public RecordedBind with(String value) {
    @Nullable Object[] changed = arguments.clone();
    changed[1] = value;
    return new RecordedBind(method, changed);
  }

  /** What the application passed, or null for SQL's NULL. */
  public @Nullable Object value() {
    return method.getName().equals("setNull") ? null : arguments[1];
  }

  boolean isOutput() {
    return !method.getName().startsWith("set");
  }

  /** A stream has been read, a large object would be stored again, and an output has no value. */
  boolean isLost() {
    Object value = arguments[1];
    return isOutput()
        || value instanceof InputStream
        || value instanceof Reader
        || value instanceof Blob
        || value instanceof Clob
        || value instanceof SQLXML;
  }

  /** Roughly its size on the wire. That of a stream is not known, so it counts as large. */
  public long bytes() {
    Object value = arguments[1];
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return BYTES_OF_A_NUMBER;
    }
    if (value instanceof byte[] bytes) {
      return bytes.length;
    }
    if (value instanceof String text) {
      return text.length();
    }
    return isLost() ? BYTES_OF_A_STREAM : Arrays.deepToString(new Object[] {value}).length();
  }

  @Override
  public void set(PreparedStatement statement, int index) throws SQLException {
    if (isLost()) {
      statement.setNull(index, Types.OTHER);
      return;
    }
    @Nullable Object[] moved = arguments.clone();
    moved[0] = index;
    if (moved[1] instanceof ArrayLiteral array) {
      moved[1] = array.on(statement.getConnection().unwrap(BaseConnection.class));
    }
    try {
      method.invoke(statement, moved);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("Could not repeat " + method.getName() + ": " + e.getCause(), e);
    }
  }

  @Override
  public String toString() {
    return (isLost() ? "null" : Text.brief(Statements.describe(value()), 36))
        + " by "
        + method.getName();
  }
}
