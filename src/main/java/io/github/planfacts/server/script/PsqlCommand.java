package io.github.planfacts.server.script;

import io.github.planfacts.SetupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A backslash command, with the rest of its line. */
public record PsqlCommand(String name, String rest, SourceLine place) implements Splitter.Part {
  private static final Pattern PIECE =
      Pattern.compile("(\\s+)|'((?:[^'\\\\]|''|\\\\.)*+)'|\"[^\"]*\"|.");

  /** The file that it includes, if it includes one that it names without a variable. */
  public Optional<Path> included() {
    return name.matches("ir?|include(_relative)?") && !rest.matches(".*[:`].*")
        ? arguments(new Variables()).stream().findFirst().map(place.file()::resolveSibling)
        : Optional.empty();
  }

  /** Returns the arguments, with variables substituted and single quotes removed. */
  List<String> arguments(Variables variables) {
    List<String> arguments = new ArrayList<>();
    StringBuilder argument = new StringBuilder();
    String text = rest.replaceFirst(";+$", "") + " ";
    Matcher piece = PIECE.matcher(text);
    for (int at = 0; piece.find(at); ) {
      Optional<Variables.Use> use =
          piece.group().equals(":") ? variables.at(text.substring(at + 1)) : Optional.empty();
      if (piece.group().equals("`")) {
        throw runsAShell();
      } else if (piece.group(1) != null) {
        arguments.add(argument.toString());
        argument.setLength(0);
      } else if (piece.group(2) != null) {
        argument.append(unescaped(piece.group(2)));
      } else {
        argument.append(use.map(Variables.Use::value).orElse(piece.group()));
      }
      at = piece.end() + use.map(Variables.Use::length).orElse(0);
    }
    return rest.isEmpty() ? List.of() : arguments;
  }

  private String unescaped(String quoted) {
    if (quoted.replaceAll("\\\\[ntrbf'\"\\\\]", "").contains("\\")) {
      throw error(
          "has an escape that planfacts does not know. Write the character itself, and a backslash as \\\\.");
    }
    return quoted.replace("''", "'").translateEscapes();
  }

  /**
   * Returns an error that names the command but not its arguments, because connection and shell
   * arguments may hold a password.
   */
  SetupException error(String causeAndRemedy) {
    return place.error("\\" + name + " " + causeAndRemedy);
  }

  SetupException runsAShell() {
    return error(ScriptLimits.RUNS_A_SHELL);
  }
}
