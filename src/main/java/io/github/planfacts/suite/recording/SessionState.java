package io.github.planfacts.suite.recording;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.sql.statement.SqlText;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * The role and settings that the application has given one session, as read from its SQL. A
 * rollback undoes them, as it does on the server.
 */
final class SessionState {
  private static final Pattern SET =
      Pattern.compile(
          "(?is)\\s*SET\\s+(?:(LOCAL)\\s+|SESSION\\s+)?(?:(ROLE|SCHEMA|(?:SESSION\\s+)?AUTHORIZATION)\\s+(?:TO\\s+|=\\s*)?|([\\w.]+)\\s*(?:=|\\sTO\\s))\\s*(.*?)[\\s;]*");
  private static final Pattern RESET =
      Pattern.compile("(?is)\\s*(?:RESET(?:\\s+SESSION)?|DISCARD(?=\\s+ALL))\\s+([\\w.]+)[\\s;]*");
  private static final Pattern SAVEPOINT =
      Pattern.compile(
          "(?is)\\s*(?:SAVEPOINT|(ROLLBACK)\\b.*?\\bTO(?:\\s+SAVEPOINT)?)\\s+(.*?)[\\s;]*");
  private static final Pattern ENDING =
      Pattern.compile("(?is)\\s*(?:COMMIT|END|PREPARE|(ROLLBACK|ABORT))\\b(?!\\s+PREPARED).*");
  private static final String DEFAULT_PATH = "\"$user\", public";
  private static final String ARGUMENT = "\\s*('(?:[^']|'')*+'|\\?|\\w+)(?:::\\w+)?\\s*";
  private static final Pattern SET_CONFIG =
      Pattern.compile("(?i)set_config\\(" + ARGUMENT + "," + ARGUMENT + "," + ARGUMENT + "\\)");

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
    String text = SqlText.uncommented(statement);
    Matcher set = SET.matcher(text);
    Matcher reset = RESET.matcher(text);
    Matcher savepoint = SAVEPOINT.matcher(text);
    Matcher ending = ENDING.matcher(text);
    if (set.matches()) {
      String name = name(set.group(2) == null ? set.group(3) : set.group(2));
      put(name, value(name, set.group(4)), set.group(1) != null);
    } else if (reset.matches()) {
      String name = name(reset.group(1));
      boolean keepsRole = lower(text).strip().startsWith("reset");
      Stream.concat(current.session.keySet().stream(), current.local.keySet().stream())
          .filter(
              next ->
                  next.equals(name) || (name.equals("all") && !(keepsRole && next.equals("role"))))
          .forEach(next -> put(next, null, false));
    } else if (savepoint.matches()) {
      Consumer<Object> step = savepoint.group(1) == null ? this::savepoint : this::rollbackTo;
      step.accept(lower(savepoint.group(2)).replace("\"", ""));
    } else if (ending.matches()) {
      hasFailed |= ending.group(1) != null;
      commit();
    } else {
      for (Matcher call = SET_CONFIG.matcher(text); call.find(); ) {
        long earlier = Collections.frequency(SqlText.tokens(text.substring(0, call.start())), "?");
        Iterator<RecordedBind> values = binds.stream().skip(earlier).iterator();
        put(
            lower(argument(call.group(1), values)),
            argument(call.group(2), values),
            lower(argument(call.group(3), values)).startsWith("t"));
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

  private static String name(String written) {
    String name = lower(written);
    return name.equals("schema") ? "search_path" : name.endsWith("authorization") ? "role" : name;
  }

  private static @Nullable String value(String name, String written) {
    if (written.equalsIgnoreCase("default")) {
      return null;
    }
    if (name.equals("search_path")) {
      return written.replace('\'', '"');
    }
    return written.matches("(?s)['\"].*") ? unquoted(written) : lower(written);
  }

  private static String argument(String written, Iterator<RecordedBind> values) {
    if (written.equals("?") && values.hasNext()) {
      return Objects.toString(values.next().value(), "");
    }
    return written.startsWith("'") ? unquoted(written) : written;
  }

  private static String unquoted(String text) {
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
