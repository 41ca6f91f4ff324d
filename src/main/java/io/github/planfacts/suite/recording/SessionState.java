package io.github.planfacts.suite.recording;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.sql.statement.RecordedBind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * The role and settings that the application has given one session, as read from its SQL. A
 * rollback undoes them, as it does on the server.
 */
final class SessionState {
  private static final String DEFAULT_PATH = "\"$user\", public";

  /** Limits and transaction modes are left out: they would only get in the way of a trial. */
  private static final Pattern AFFECTS_PLANS =
      Pattern.compile(
          "role|search_path|row_security|plan_cache_mode|work_mem|enable_\\w+|\\w+_cost|\\w+_collapse_limit|effective_cache_size|\\w+\\.[\\w.]+");

  /** The session's own, and those that last only to the end of the transaction. */
  private record Values(Map<String, String> session, Map<String, String> local) {}

  private volatile Values current = new Values(Map.of(), Map.of());
  private Values committed = current;
  private final Map<Object, Values> savepoints = new HashMap<>();
  private boolean hasFailed;

  /** From 18 the server reports its search path, whatever has set it. */
  Map<String, String> settings(BaseConnection physical) {
    Map<String, String> all = new TreeMap<>(current.session);
    all.putAll(current.local);
    String reported = physical.getParameterStatus("search_path");
    if (reported != null && (all.containsKey("search_path") || !reported.equals(DEFAULT_PATH))) {
      all.put("search_path", reported);
    }
    return all;
  }

  /** Follows a statement that has run. */
  synchronized void apply(String statement, Collection<RecordedBind> binds) {
    Tokens tokens = Tokens.of(statement);
    int end = tokens.endOfStatement();
    switch (tokens.word(0)) {
      case "set" -> set(tokens, end);
      case "reset", "discard" -> reset(name(tokens, startOfName(tokens)), tokens.is(0, "reset"));
      case "savepoint" -> savepoint(tokens.get(end - 1).value());
      case "commit", "end", "prepare", "rollback", "abort" -> {
        if (tokens.has("to")) {
          rollbackTo(tokens.get(end - 1).value());
        } else if (!tokens.is(1, "prepared")) {
          hasFailed |= tokens.isAny(0, "rollback", "abort");
          commit();
        }
      }
      default -> setConfig(InnerQuery.block(tokens).map(Tokens::ofServer).orElse(tokens), binds);
    }
  }

  private void set(Tokens tokens, int end) {
    int at = startOfName(tokens);
    String name = name(tokens, at);
    int value = tokens.skip(tokens.afterName(at), "to", "=");
    put(name, value(name, tokens, value, end), at > 1 && tokens.is(1, "local"));
  }

  private void reset(String name, boolean keepsRole) {
    Stream.concat(current.session.keySet().stream(), current.local.keySet().stream())
        .filter(
            next ->
                next.equals(name) || (name.equals("all") && !(keepsRole && next.equals("role"))))
        .forEach(next -> put(next, null, false));
  }

  /** Follows each call of set_config whose arguments are plain values. */
  private void setConfig(Tokens tokens, Collection<RecordedBind> binds) {
    for (int call : tokens.positions().filter(at -> tokens.is(at, "set_config", "(")).toArray()) {
      List<String> arguments = new ArrayList<>();
      int at = call + 1;
      do {
        arguments.add(argument(tokens, at + 1, binds));
        at += tokens.is(at + 2, "::") ? 4 : 2;
      } while (tokens.is(at, ","));
      if (arguments.size() == 3 && tokens.is(at, ")")) {
        put(lower(arguments.get(0)), arguments.get(1), lower(arguments.get(2)).startsWith("t"));
      }
    }
  }

  synchronized void setSchema(@Nullable String schema) {
    put("search_path", schema == null ? null : Quoting.identifier(schema), false);
  }

  synchronized void setFailed(boolean failed) {
    hasFailed = failed;
  }

  /** The server answers the commit of a failed transaction with a rollback. */
  synchronized void commit() {
    committed = hasFailed ? committed : new Values(current.session, Map.of());
    rollback();
  }

  synchronized void rollback() {
    current = committed;
    savepoints.clear();
    hasFailed = false;
  }

  synchronized void savepoint(Object name) {
    savepoints.put(name, current);
  }

  synchronized void rollbackTo(Object name) {
    current = savepoints.getOrDefault(name, current);
    hasFailed = false;
  }

  private synchronized void put(String name, @Nullable String value, boolean isLocal) {
    if (AFFECTS_PLANS.matcher(name).matches()) {
      Values next = new Values(new HashMap<>(current.session), new HashMap<>(current.local));
      next.local.remove(name);
      (isLocal ? next.local : next.session).compute(name, (any, before) -> value);
      current = next;
    }
  }

  private static int startOfName(Tokens tokens) {
    return tokens.is(2, ".") ? 1 : tokens.skip(1, "local", "session");
  }

  private static String name(Tokens tokens, int at) {
    String name =
        lower(
            IntStream.range(at, tokens.afterName(at))
                .mapToObj(part -> tokens.get(part).value())
                .collect(Collectors.joining()));
    return name.equals("schema")
        ? "search_path"
        : name.endsWith("authorization") && !name.contains(".") ? "role" : name;
  }

  private static @Nullable String value(String name, Tokens tokens, int from, int to) {
    if (tokens.is(from, "default")) {
      return null;
    }
    return IntStream.range(from, to)
        .mapToObj(tokens::get)
        .map(token -> name.equals("search_path") ? inAPath(token) : token.value())
        .collect(Collectors.joining());
  }

  /** In a search path, a string is one schema's name. */
  private static String inAPath(Token token) {
    return token.is(Kind.STRING)
        ? Quoting.identifier(token.value())
        : token.word().equals(",") ? ", " : token.text();
  }

  private static String argument(Tokens tokens, int at, Collection<RecordedBind> binds) {
    return tokens.is(at, "?")
        ? binds.stream()
            .skip(tokens.placeholdersBefore(at))
            .findFirst()
            .map(bind -> Objects.toString(bind.value(), ""))
            .orElse("?")
        : tokens.get(at).value();
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
