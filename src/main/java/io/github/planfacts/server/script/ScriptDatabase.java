package io.github.planfacts.server.script;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tracks which of the databases that a script names is its own: the one whose content is loaded
 * into our database.
 */
final class ScriptDatabase {
  /** Stands for the database that a script starts in, which the script may never name. */
  private static final String INITIAL = "";

  private static final Pattern CREATES = Pattern.compile("CREATE DATABASE .+");
  private static final Pattern DROPS = Pattern.compile("DROP DATABASE (IF EXISTS )?.+");
  private static final Pattern FILLS =
      Pattern.compile("INSERT|COPY .*|CREATE (UNLOGGED )?TABLE .*");
  private static final Pattern NAME_IN_ADDRESS =
      Pattern.compile("dbname\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|([^\\s\"]+))|://[^/]*/([^?\"]+)");

  private final Set<String> created = new HashSet<>();
  private String connected = INITIAL;
  private Optional<String> filled = Optional.empty();

  /**
   * Follows a {@code \connect}, and tells whether it goes to another database than before or than
   * ours. Only the database name is read; a host or user is never used.
   */
  boolean connect(List<String> arguments, String ours) {
    String before = connected;
    arguments.stream()
        .filter(argument -> !argument.startsWith("-reuse-previous"))
        .findFirst()
        .filter(argument -> !argument.equals("-"))
        .ifPresent(argument -> connected = name(argument));
    return !connected.equals(before) && !connected.equals(ours);
  }

  private static String name(String argument) {
    Matcher address = NAME_IN_ADDRESS.matcher(argument);
    if (address.find()) {
      return address.group(address.group(1) != null ? 1 : address.group(2) != null ? 2 : 3);
    }
    // A connection string may hold a password, so it must not be shown as a name.
    return argument.matches(".*(=|://).*") ? "another" : argument.replace("\"", "");
  }

  /** Tracks CREATE and DROP DATABASE, which are never run. Dropping a filled database fails. */
  void trackCreateOrDrop(ScriptStatement statement) {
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

  /**
   * Records which database a statement fills, and fails if the script fills two. A name that the
   * script did not create may be that of the database it started in, so it is not a second one.
   */
  void trackFill(ScriptStatement statement) {
    if (!statement.is(FILLS)) {
      return;
    }
    String before = filled.orElse(connected);
    if (!before.equals(connected) && (!before.equals(INITIAL) || created.contains(connected))) {
      throw statement.error(
          "the script fills two databases, %s and %s, and a dataset is one. Make a file of each."
              .formatted(before.equals(INITIAL) ? "its first" : before, connected));
    }
    filled = Optional.of(connected);
  }

  /**
   * Returns the name that is the script's own database, or an empty value if none is known to be.
   */
  Optional<String> ownAmong(Set<String> names) {
    String own = filled.orElse(connected);
    List<String> candidates =
        names.stream()
            .filter(name -> own.equals(INITIAL) ? !created.contains(name) : name.equals(own))
            .toList();
    return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
  }
}
