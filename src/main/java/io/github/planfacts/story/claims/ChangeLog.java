package io.github.planfacts.story.claims;

import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.SourceLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The statements of a run that have changed rows or the schema, and were not rolled back. */
final class ChangeLog {
  /** These change nothing, or only what a rerun undoes or sees in its plan and counters. */
  private static final Pattern LEAVES_ALL =
      Pattern.compile(
          "(?!.*\\b(INTO|INSERT|UPDATE|DELETE|MERGE)\\b)(SELECT|TABLE|VALUES|\\(\\)).*|(SET|RESET|SHOW|PREPARE|CHECKPOINT|ANALY[SZ]E|VACUUM|SAVEPOINT|RELEASE|CREATE (UNIQUE )?INDEX|DROP INDEX)\\b.*");

  private static final Pattern BEGINS = Pattern.compile("(BEGIN|START)\\b.*");
  private static final Pattern COMMITS = Pattern.compile("(COMMIT|END)\\b.*");
  private static final Pattern ROLLS_BACK = Pattern.compile("(ROLLBACK|ABORT)\\b(?!.* TO ).*");
  private static final Pattern CUSTOM_SETTING =
      Pattern.compile(
          "(?i)(?:^SET\\s+(?:SESSION\\s+|LOCAL\\s+)?|\\bset_config\\s*\\(\\s*')(\\w+\\.[\\w.]+)");

  private final List<Change> changes = new ArrayList<>();
  private final Map<String, List<Change>> uncommitted = new HashMap<>();
  private final Set<String> customSettings = new HashSet<>(Set.of("role"));

  /** A commit changes things only for the other sessions. Two changes in one line are two. */
  static final class Change {
    final SourceLine place;
    final Optional<String> committer;

    private Change(SourceLine place, Optional<String> committer) {
      this.place = place;
      this.committer = committer;
    }
  }

  void add(ScriptStatement statement, String session) {
    if (statement.is(BEGINS)) {
      uncommitted.putIfAbsent(session, new ArrayList<>());
    } else if (statement.is(COMMITS) || statement.is(ROLLS_BACK)) {
      List<Change> ended = Objects.requireNonNullElse(uncommitted.remove(session), List.of());
      if (statement.is(ROLLS_BACK)) {
        changes.removeAll(Set.copyOf(ended));
      } else if (!ended.isEmpty()) {
        changes.add(new Change(statement.place(), Optional.of(session)));
      }
    } else if (statement.is(LEAVES_ALL)) {
      CUSTOM_SETTING
          .matcher(statement.text())
          .results()
          .forEach(name -> customSettings.add(name.group(1).toLowerCase(Locale.ROOT)));
    } else {
      add(statement.place(), session);
    }
  }

  void add(SourceLine place, String session) {
    Change change = new Change(place, Optional.empty());
    changes.add(change);
    uncommitted.getOrDefault(session, new ArrayList<>()).add(change);
  }

  Set<Change> now() {
    return new LinkedHashSet<>(changes);
  }

  /** The places of the changes that a session had then and has lost, or has got since. */
  Stream<SourceLine> since(Set<Change> then, String session) {
    Set<Change> now = now();
    return Stream.concat(
            then.stream().filter(change -> !now.contains(change)),
            now.stream().filter(change -> !then.contains(change)))
        .filter(change -> !change.committer.equals(Optional.of(session)))
        .map(change -> change.place);
  }

  /** The settings that the script may have changed, and that {@code pg_settings} does not list. */
  String[] customSettings() {
    return customSettings.toArray(String[]::new);
  }
}
