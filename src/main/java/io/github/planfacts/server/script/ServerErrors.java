package io.github.planfacts.server.script;

import static io.github.planfacts.base.jdbc.SetupErrors.details;
import static io.github.planfacts.base.jdbc.SetupErrors.routine;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.ServerErrorMessage;

/** Turns a server error into one that points to the file and line that caused it. */
final class ServerErrors {
  private static final Pattern COPY_LINE = Pattern.compile("(?m)^COPY .*?, \\p{L}+ (\\d+)");
  private static final Pattern PASSWORD = Pattern.compile("password", Pattern.CASE_INSENSITIVE);
  private static final int LONGEST = 2_000;

  private ServerErrors() {}

  /**
   * Returns the error for a failed statement. The driver's exception is not kept as the cause,
   * because it may quote a password.
   *
   * @param beforeRows the line before a COPY's first row
   */
  static SetupException of(ScriptStatement statement, SourceLine beforeRows, SQLException error) {
    String message = Objects.toString(error.getMessage(), error.toString());
    if (PASSWORD.matcher(statement.text()).find()) {
      message =
          details(error)
              .map(ServerErrorMessage::getMessage)
              .orElse(message)
              .replaceFirst(
                  routine(error).endsWith("yyerror") ? "(?s)[\"»«„“「].*" : "(?s)(?<=at or near ).*",
                  "***");
    }
    String shortMessage = message.substring(0, Math.min(message.length(), LONGEST)).strip();
    Matcher row = COPY_LINE.matcher(details(error).map(ServerErrorMessage::getWhere).orElse(""));
    int position = details(error).map(ServerErrorMessage::getPosition).orElse(0);
    SourceLine location =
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
        location,
        (shortMessage.replaceFirst("\\s*Position: \\d+", "") + "\n" + remedy(error)).strip());
  }

  private static String remedy(SQLException error) {
    return switch (routine(error)) {
      case "parse_extension_control_file" ->
          "Use a server that has the extension: -Dplanfacts.image, or -Dplanfacts.server=installation:DIR.";
      case "get_role_oid", "get_rolespec_tuple" ->
          "A script's roles are not created. Create this one in the dataset's seed, before the script.";
      default -> SetupErrors.remedy(error);
    };
  }
}
