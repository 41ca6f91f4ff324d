package io.github.planfacts.sql.interceptor;

import io.github.planfacts.sql.interceptor.ConnectionListener.Attention;
import io.github.planfacts.sql.statement.RecordedBind;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps a statement's binds and its batch, and hands each execution to the listener. */
final class StatementInterceptor extends Interceptor<Statement> {
  private final Connection connection;
  private final @Nullable String prepared;
  private final ConnectionListener listener;
  private final Map<Integer, RecordedBind> binds = new TreeMap<>();
  private @Nullable Batch batch;

  StatementInterceptor(
      Statement target,
      Connection connection,
      @Nullable String prepared,
      ConnectionListener listener) {
    super(target);
    this.connection = connection;
    this.prepared = prepared;
    this.listener = listener;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    return invoke(this, proxy, method, arguments);
  }

  /** The call goes to this statement, or to one that was unwrapped from it and shares its binds. */
  private @Nullable Object invoke(
      Interceptor<Statement> called,
      Object proxy,
      Method method,
      @Nullable Object @Nullable [] arguments)
      throws Throwable {
    DriverCall call = () -> called.forward(proxy, method, arguments);
    Object result;
    if (method.getName().startsWith("execute")) {
      result = execute(call, method, arguments);
    } else {
      result = call.run();
      follow(method, arguments);
    }
    if (method.getName().equals("getConnection")) {
      return connection;
    }
    if (method.getName().equals("unwrap")
        && result instanceof Statement inner
        && arguments != null
        && arguments[0] instanceof Class<?> type
        && listener.followsUnwrapped(type)
        && type.isInterface()) {
      return unwrapped(inner);
    }
    // A wrapped result pays for reflection on each value, which an idle listener must not cost.
    return result != null && method.getReturnType() == ResultSet.class && isListening()
        ? leadingBack(result, "getStatement", proxy)
        : result;
  }

  private Object unwrapped(Statement inner) {
    return new Interceptor<>(inner) {
      @Override
      public @Nullable Object invoke(
          Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
        return StatementInterceptor.this.invoke(this, proxy, method, arguments);
      }
    }.proxy();
  }

  private void follow(Method method, @Nullable Object @Nullable [] arguments) {
    String name = method.getName();
    switch (name) {
      case "clearParameters" -> binds.clear();
      case "clearBatch" -> batch = null;
      case "addBatch" -> batch = added(batch == null ? listener.newBatch() : batch, arguments);
      default -> {
        if (arguments != null && arguments.length > 1 && arguments[0] instanceof Integer index) {
          if (name.startsWith("set")) {
            binds.put(index, new RecordedBind(method, arguments));
          } else if (name.equals("registerOutParameter")) {
            binds.putIfAbsent(index, new RecordedBind(method, arguments)); // INOUT keeps its value.
          }
        }
      }
    }
  }

  private @Nullable Object execute(
      DriverCall call, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    Batch sent = null;
    if (method.getName().endsWith("Batch")) {
      sent = batch;
      batch = null;
    } else if (isListening()) {
      sent = added(listener.newBatch(), arguments);
    }
    return sent != null && isListening() ? sent.send(Optional.of(target), call) : call.run();
  }

  private Batch added(Batch to, @Nullable Object @Nullable [] arguments) {
    if (arguments != null && arguments[0] instanceof String given) {
      to.addPlain(given);
    } else if (prepared != null) {
      to.addPrepared(prepared, binds.values());
    }
    return to;
  }

  private boolean isListening() {
    return listener.attention() == Attention.LISTENING;
  }
}
