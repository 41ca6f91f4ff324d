package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.statement.RecordedBind;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps a statement's binds and its batch, and hands each execution to the recorder. */
final class StatementProxy implements InvocationHandler {
  private final Statement target;
  private final Connection connection;
  private final Optional<String> prepared;
  private final Recorder recorder;
  private final Map<Integer, RecordedBind> binds = new TreeMap<>();
  private @Nullable Batch batch;

  StatementProxy(
      Statement target, Connection connection, Optional<String> prepared, Recorder recorder) {
    this.target = target;
    this.connection = connection;
    this.prepared = prepared;
    this.recorder = recorder;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    Object result = call(proxy, method, arguments);
    return result != null && method.getReturnType() == ResultSet.class && recorder.isRecording()
        ? recorder.proxies().leadingBack(result, "getStatement", proxy)
        : result;
  }

  private @Nullable Object call(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    Optional<String> given =
        arguments != null && arguments[0] instanceof String sql
            ? Optional.of(sql)
            : Optional.empty();
    if (name.startsWith("execute")) {
      return execute(proxy, method, arguments, given);
    }
    Object result = ConnectionProxy.forward(proxy, target, method, arguments);
    switch (name) {
      case "getConnection" -> {
        return connection;
      }
      case "clearParameters" -> binds.clear();
      case "clearBatch" -> batch = null;
      case "addBatch" -> {
        batch = batch == null ? new Batch() : batch;
        add(batch, given);
      }
      default -> {
        // Only the calls that set or register a parameter have an index and one argument more.
        if (arguments != null && arguments.length > 1 && arguments[0] instanceof Integer index) {
          RecordedBind bind = new RecordedBind(method, arguments);
          binds.merge(index, bind, (earlier, later) -> later.isOutput() ? earlier : later);
        }
      }
    }
    return result;
  }

  private @Nullable Object execute(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments, Optional<String> given)
      throws Throwable {
    Batch sent = null;
    if (method.getName().endsWith("Batch")) {
      sent = batch;
      batch = null;
    } else if (recorder.isRecording()) {
      sent = new Batch();
      add(sent, given);
    }
    if (sent == null || !recorder.isRecording()) {
      return ConnectionProxy.forward(proxy, target, method, arguments);
    }
    return recorder.record(
        target, sent, () -> ConnectionProxy.forward(proxy, target, method, arguments));
  }

  private void add(Batch to, Optional<String> given) {
    given.ifPresentOrElse(
        to::addPlain, () -> prepared.ifPresent(text -> to.addPrepared(text, binds.values())));
  }
}
