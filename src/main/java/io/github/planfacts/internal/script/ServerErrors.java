package io.github.planfacts.internal.script;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Faults;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Puts what the server says of a statement in terms of its file. */
final class ServerErrors {
  private static final Pattern COPY_LINE = Pattern.compile("(?m)^COPY .*?, line (\\d+)");
  private static final int LONGEST = 2_000;

  private ServerErrors() {}

  /** The server's function that raised the error, whose name is the same in every language. */
  static String routine(SQLException error) {
    return details(error).map(ServerErrorMessage::getRoutine).orElse("");
  }

  /**
   * The driver's exception is not kept as the cause, since it may quote a password.
   *
   * @param beforeRows the line before those that a COPY was reading
   */
  static SetupException of(ScriptStatement statement, Place beforeRows, SQLException error) {
    String message = Objects.toString(error.getMessage(), error.toString());
    if (statement.mentionsPassword()) {
      message =
          details(error)
              .map(ServerErrorMessage::getMessage)
              .orElse(message)
              .replaceFirst("(?s)(at or near) .*", "$1 ***");
    }
    String said = message.substring(0, Math.min(message.length(), LONGEST)).strip();
    Matcher row = COPY_LINE.matcher(details(error).map(ServerErrorMessage::getWhere).orElse(""));
    int position = details(error).map(ServerErrorMessage::getPosition).orElse(0);
    Place place =
        statement.isFollowedByRows() && row.find()
            ? beforeRows.plus(Long.parseLong(row.group(1)))
            : statement
                .place()
                .plus(
                    statement
                        .text()
                        .codePoints()
                        .limit(Math.max(position - 1, 0))
                        .filter(next -> next == '\n')
                        .count());
    return statement.error(
        place, (said.replaceFirst("\\s*Position: \\d+", "") + "\n" + remedy(error)).strip());
  }

  private static String remedy(SQLException error) {
    return switch (routine(error)) {
      case "parse_extension_control_file" ->
          "Use a server that has the extension: -Dplanfacts.image, or -Dplanfacts.server=installation:DIR.";
      case "get_role_oid", "get_rolespec_tuple" ->
          "A script's roles are not created. Create this one in the dataset's seed, before the script.";
      default -> Faults.remedy(error);
    };
  }

  private static Optional<ServerErrorMessage> details(SQLException error) {
    return error instanceof PSQLException sent
        ? Optional.ofNullable(sent.getServerErrorMessage())
        : Optional.empty();
  }
}
