package io.github.planfacts.server.script;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed psql {@code \copy} command.
 *
 * @param statement the COPY FROM STDIN to send the file's rows to; used only if {@code reads} is
 *     true
 */
record ClientCopy(boolean reads, String file, String statement) {
  private static final Pattern PIECE =
      Pattern.compile(
          "(?i)\"[^\"]*\"|'[^']*'|[()]|\\b(from|to)(?:\\s+|(?='))('(?:[^']|'')*+'|[^\\s;()']+)");

  static ClientCopy of(PsqlCommand command) {
    String line = command.rest();
    Matcher piece = PIECE.matcher(line);
    for (int depth = 0; piece.find(); ) {
      depth += piece.group().equals("(") ? 1 : piece.group().equals(")") ? -1 : 0;
      if (depth == 0 && piece.group(1) != null) {
        String file = piece.group(2);
        if (file.equalsIgnoreCase("program")) {
          throw command.runsAShell();
        }
        return new ClientCopy(
            piece.group(1).equalsIgnoreCase("from"),
            file.startsWith("'") ? ScriptStatement.unquoted(file) : file,
            "COPY "
                + line.substring(0, piece.start())
                + " FROM STDIN "
                + line.substring(piece.end()));
      }
    }
    throw command.error("needs a table, FROM and a file, on one line.");
  }
}
