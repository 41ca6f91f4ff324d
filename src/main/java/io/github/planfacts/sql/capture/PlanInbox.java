package io.github.planfacts.sql.capture;

import io.github.planfacts.sql.explain.AutoExplain;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgStatement;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/**
 * Takes auto_explain's messages out of a statement's warnings, while it runs and after. The
 * application's own warnings are put back at the end.
 */
final class PlanInbox {
  /** The context that lists a statement's own binds. Its words are translated. */
  private static final Pattern OF_A_PORTAL = Pattern.compile("[^\\n:]*: ?\\$1 = ");

  /** A plan of this length takes about as much memory to parse as a whole capture may hold. */
  private static final int LONGEST_PLAN = 8_000_000;

  /** One thread drains all running statements, so each must leave it time for the others. */
  private static final int BYTES_PACKED_PER_DRAIN = 1_000_000;

  private static final int MOST_RECENT_BYTES = 1_000_000;
  private static final int BYTES_PER_MESSAGE = 8;
  private static final int BYTES_PER_PLAN = 1_000;

  private final PgStatement statement;
  private final Queue<Unpacked> waiting = new ArrayDeque<>();
  private final List<Message> messages = new ArrayList<>();
  private final Map<Message, Message> distinct = new HashMap<>();
  private final Map<String, Message> recent = new HashMap<>();
  private final List<SQLWarning> ofApplication = new ArrayList<>();
  private @Nullable SQLWarning lastRead;
  private long waitingBytes;
  private long bytes;
  private long recentBytes;
  private boolean overflowed;
  private boolean closed;

  /** One plan. It is nested if a function or a trigger ran its statement. */
  record Message(PackedJson json, boolean nested) {}

  private record Unpacked(String json, boolean nested) {}

  PlanInbox(PgStatement statement) throws SQLException {
    this.statement = statement;
    statement.clearWarnings(); // The driver is about to, and would race with drain.
  }

  /** This may be called while another thread executes the statement. */
  synchronized void drain() {
    takeFromDriver();
    long packed = 0;
    while (!waiting.isEmpty() && packed < BYTES_PACKED_PER_DRAIN) {
      Unpacked plan = waiting.remove();
      waitingBytes -= plan.json().length();
      packed += plan.json().length();
      add(plan.json(), plan.nested());
      takeFromDriver(); // Packing is slow, and the driver gathers messages without a limit.
    }
  }

  private void takeFromDriver() {
    try {
      SQLWarning first = closed ? null : statement.getWarnings();
      // The driver may have added to the last chain just as that was taken from it.
      read(lastRead == null ? null : lastRead.getNextWarning());
      if (first != null) {
        statement.clearWarnings();
        read(first);
      }
    } catch (SQLException statementIsClosed) {
      closed = true;
    }
    // If plans come faster than they can be packed, the capture gives up and drops them.
    overflowed |= waitingBytes > Captured.MOST_BYTES;
    if (overflowed) {
      waiting.clear();
      waitingBytes = 0;
    }
  }

  /** Takes the last messages, and gives the statement its own warnings back. */
  synchronized void close() {
    do {
      drain();
    } while (!waiting.isEmpty());
    closed = true;
    ofApplication.forEach(statement::addWarning);
  }

  synchronized void add(List<SQLWarning> later) {
    later.forEach(
        warning -> AutoExplain.json(warning).ifPresent(json -> add(json, isNested(warning))));
  }

  /** Equal messages are the same object. */
  synchronized List<Message> messages() {
    if (overflowed) {
      throw Captured.tooLarge();
    }
    return List.copyOf(messages);
  }

  private void read(@Nullable SQLWarning first) {
    for (SQLWarning warning : AutoExplain.chain(first)) {
      lastRead = warning;
      Optional<String> json = AutoExplain.json(warning);
      if (json.isPresent()) {
        waiting.add(new Unpacked(json.get(), isNested(warning)));
        waitingBytes += json.get().length();
      } else {
        ofApplication.add(unchained(warning));
      }
    }
  }

  private void add(String json, boolean nested) {
    overflowed |= bytes > Captured.MOST_BYTES || json.length() > LONGEST_PLAN;
    if (!overflowed) {
      // A trigger sends one plan again and again, faster than it could be packed each time.
      Message known = recent.get(json);
      messages.add(known != null && known.nested() == nested ? known : pack(json, nested));
      bytes += BYTES_PER_MESSAGE;
    }
  }

  private Message pack(String json, boolean nested) {
    Message message =
        distinct.computeIfAbsent(
            new Message(PackedJson.of(json), nested),
            packed -> {
              bytes += packed.json().bytes() + BYTES_PER_PLAN;
              return packed;
            });
    recentBytes += json.length();
    if (recentBytes > MOST_RECENT_BYTES) {
      recent.clear();
      recentBytes = 0;
    }
    recent.put(json, message);
    return message;
  }

  private static boolean isNested(SQLWarning message) {
    return details(message)
        .map(ServerErrorMessage::getWhere)
        .filter(where -> !OF_A_PORTAL.matcher(where).lookingAt())
        .isPresent();
  }

  private static SQLWarning unchained(SQLWarning message) {
    return details(message)
        .<SQLWarning>map(PSQLWarning::new)
        .orElseGet(() -> new SQLWarning(message.getMessage(), message.getSQLState()));
  }

  private static Optional<ServerErrorMessage> details(SQLWarning message) {
    return message instanceof PSQLWarning sent
        ? Optional.ofNullable(sent.getServerErrorMessage())
        : Optional.empty();
  }
}
