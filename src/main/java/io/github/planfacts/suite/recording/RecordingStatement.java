package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.capture.ConnectionProxy;
import io.github.planfacts.sql.capture.Proxies;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.suite.recording.RecordedSession.Sent;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps a statement's binds and its batch, and tells its session of each execution. */
final class RecordingStatement implements InvocationHandler {
  private final Statement target;
  private final Connection wrapper;
  private final RecordedSession session;
  private final Proxies proxies;
  private final String prepared;
  private final Map<Integer, RecordedBind> binds = new TreeMap<>();
  private final List<Sent> batch = new ArrayList<>();

  RecordingStatement(
      Statement target,
      Connection wrapper,
      RecordedSession session,
      Proxies proxies,
      String prepared) {
    this.target = target;
    this.wrapper = wrapper;
    this.session = session;
    this.proxies = proxies;
    this.prepared = prepared;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    String given = arguments != null && arguments[0] instanceof String sql ? sql : null;
    Object result;
    if (name.startsWith("execute")) {
      result =
          session.execute(
              name.endsWith("Batch") ? takeBatch() : List.of(sent(given)),
              () -> ConnectionProxy.forward(proxy, target, method, arguments));
    } else {
      result = ConnectionProxy.forward(proxy, target, method, arguments);
      if (arguments != null && arguments.length > 1 && arguments[0] instanceof Integer index) {
        binds.put(index, new RecordedBind(method, arguments));
      } else if (name.equals("addBatch")) {
        batch.add(sent(given));
      } else if (name.equals("clearBatch")) {
        batch.clear();
      }
    }
    if (result != null && method.getReturnType() == ResultSet.class) {
      return proxies.leadingBack(result, "getStatement", proxy);
    }
    return name.equals("getConnection") ? wrapper : result;
  }

  private Sent sent(@Nullable String given) {
    return given == null
        ? new Sent(prepared, true, List.copyOf(binds.values()))
        : Sent.plain(given);
  }

  private List<Sent> takeBatch() {
    List<Sent> all = List.copyOf(batch);
    batch.clear();
    return all;
  }
}
