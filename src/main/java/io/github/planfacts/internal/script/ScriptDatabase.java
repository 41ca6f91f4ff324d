package io.github.planfacts.internal.script;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of the databases that a script names is the one that ours stands for. */
final class ScriptDatabase {
  /** The database that a script starts in, whose name it need not tell. */
  private static final String FIRST = "";

  private static final Pattern CREATES = Pattern.compile("CREATE DATABASE .+");
  private static final Pattern DROPS = Pattern.compile("DROP DATABASE (IF EXISTS )?.+");
  private static final Pattern FILLS =
      Pattern.compile("INSERT|COPY .*|CREATE (UNLOGGED )?TABLE .*");
  private static final Pattern NAME_IN_ADDRESS =
      Pattern.compile("dbname\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|([^\\s\"]+))|://[^/]*/([^?\"]+)");

  private final Set<String> created = new HashSet<>();
  private String connected = FIRST;
  private Optional<String> filled = Optional.empty();

  /** Only the name is read: a host or a user in the command is never used. */
  void connect(List<String> arguments) {
    arguments.stream()
        .filter(argument -> !argument.startsWith("-reuse-previous"))
        .findFirst()
        .filter(argument -> !argument.equals("-"))
        .ifPresent(argument -> connected = name(argument));
  }

  private static String name(String argument) {
    Matcher address = NAME_IN_ADDRESS.matcher(argument);
    if (address.find()) {
      return address.group(address.group(1) != null ? 1 : address.group(2) != null ? 2 : 3);
    }
    // What is no plain name may hold a password.
    return argument.matches(".*(=|://).*") ? "another" : argument.replace("\"", "");
  }

  /** Follows a statement that is passed over. */
  void notice(ScriptStatement statement) {
    Matcher drops = DROPS.matcher(statement.outline());
    if (statement.is(CREATES)) {
      created.add(ScriptStatement.unquoted(statement.tokens().get(2)));
    } else if (drops.matches()) {
      String name =
          ScriptStatement.unquoted(statement.tokens().get(drops.group(1) == null ? 2 : 4));
      if (filled.equals(Optional.of(name))) {
        throw statement.error(
            "the script drops a database that it has filled. Leave out what comes before.");
      }
    }
  }

  /** Follows a statement that is run. A name that the script did not create may be the first's. */
  void fill(ScriptStatement statement) {
    if (!statement.is(FILLS)) {
      return;
    }
    String before = filled.orElse(connected);
    if (!before.equals(connected) && (!before.equals(FIRST) || created.contains(connected))) {
      throw statement.error(
          "the script fills two databases, %s and %s, and a dataset is one. Make a file of each."
              .formatted(before.equals(FIRST) ? "its first" : before, connected));
    }
    filled = Optional.of(connected);
  }

  /** Which of these names is the script's own database, as far as can be told by now. */
  Optional<String> ownAmong(Set<String> names) {
    String own = filled.orElse(connected);
    List<String> candidates =
        names.stream()
            .filter(name -> own.equals(FIRST) ? !created.contains(name) : name.equals(own))
            .toList();
    return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
  }
}
