package io.github.planfacts.suite.judging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The committed list of what does not fail the build, each entry with its reason. All that makes an
 * entry stands on one line, which a merge cannot take apart. Format 1 spread that over several, and
 * such entries are kept as they are until a run meets their findings.
 */
record AcceptedFile(Path path) {
  private static final String TITLE = "planfacts accepted findings ";
  private static final String FORMAT = TITLE + 2;
  private static final String ADVICE =
      "# Written by planfacts.audit=accept. Give each entry a reason, and delete it once it is fixed.";
  private static final long MOST_BYTES = 20_000_000;
  private static final Pattern ENTRY =
      Pattern.compile("([a-z-]+)(?: on (.+?))?(?: \\| in: (.+?))? \\| statement: (.+)");
  private static final Pattern FIRST_FORMAT = Pattern.compile("([a-z-]+) on (\\S.*)");
  private static final Pattern FIELD = Pattern.compile("\\s+(statement|in|reason):\\s*(.*)");

  private static final Pattern CONFLICT = Pattern.compile("(<{7}|={7}|>{7}|\\|{7})( .*)?");

  /** An entry as it stands in the file, where a merge may have left it without its last lines. */
  private record Draft(
      int line, String cause, String table, boolean isFirstFormat, Map<String, String> fields) {}

  /** A missing file accepts nothing. */
  Accepted read() {
    List<String> lines = lines();
    for (int at = 0; at < lines.size(); at++) {
      if (CONFLICT.matcher(lines.get(at)).matches()) {
        throw error(
            at,
            "A merge has left a conflict here. Keep the lines of both sides, and delete the markers.");
      }
    }
    Accepted accepted = new Accepted(new TreeMap<>(), new TreeMap<>());
    List<Draft> drafts = drafts(lines);
    for (int index = drafts.size() - 1; index >= 0; index--) {
      Draft draft = drafts.get(index);
      if (draft.isFirstFormat && index + 1 < drafts.size() && !draft.fields.containsKey("reason")) {
        complete(draft, drafts.get(index + 1), lines);
      }
      (draft.isFirstFormat ? accepted.firstFormat() : accepted.entries())
          .merge(entry(draft), draft.fields.getOrDefault("reason", ""), Accepted::joined);
    }
    return accepted;
  }

  /** Git writes the lines that end both sides of a conflict only once, after the second. */
  private static void complete(Draft draft, Draft next, List<String> lines) {
    if (!lines.get(next.line - 1).isEmpty()) {
      next.fields.forEach(
          (name, value) -> {
            if (!name.equals("in") || draft.cause.equals(Problem.N_PLUS_ONE)) {
              draft.fields.putIfAbsent(name, value);
            }
          });
    }
  }

  private Entry entry(Draft draft) {
    String statement = draft.fields.get("statement");
    if (statement == null) {
      throw error(
          draft.line, "This entry has no 'statement:' line. Delete it, and accept it again.");
    }
    return new Entry(draft.cause, draft.table, statement, draft.fields.getOrDefault("in", ""));
  }

  private List<Draft> drafts(List<String> lines) {
    List<Draft> drafts = new ArrayList<>();
    boolean hasTitle = false;
    String name = "";
    for (int at = 0; at < lines.size(); at++) {
      String line = lines.get(at);
      Matcher entry = ENTRY.matcher(line);
      Matcher head = FIRST_FORMAT.matcher(line);
      Matcher field = FIELD.matcher(line);
      if (isSkipped(line)) {
        continue;
      }
      if (line.matches(TITLE + "[12]")) {
        hasTitle = true;
      } else if (line.matches(TITLE + "\\d+")) {
        throw error(at, "This format is of a later planfacts. Upgrade the dependency.");
      } else if (!hasTitle) {
        throw error(at, "The file has to begin with '" + FORMAT + "'.");
      } else if (entry.matches()) {
        Map<String, String> fields =
            Map.of("in", Objects.toString(entry.group(3), ""), "statement", entry.group(4));
        drafts.add(
            new Draft(
                at,
                entry.group(1),
                Objects.toString(entry.group(2), ""),
                false,
                new HashMap<>(fields)));
        name = "";
      } else if (head.matches()) {
        drafts.add(new Draft(at, head.group(1), head.group(2), true, new HashMap<>()));
        name = "";
      } else if (drafts.isEmpty() || !line.matches("\\s.*")) {
        throw error(
            at, "Expected an entry, such as 'missing-index on public.orders | statement: ...'.");
      } else if (field.matches()) {
        name = field.group(1);
        add(drafts, at, name, field.group(2));
      } else if (name.equals("reason")) {
        add(drafts, at, name, line.strip());
      } else {
        throw error(at, "Expected 'statement:', 'in:' or 'reason:'.");
      }
    }
    return drafts;
  }

  /** Git writes the lines that begin both sides of a conflict only once, before the first. */
  private static void add(List<Draft> drafts, int line, String name, String value) {
    Draft last = drafts.get(drafts.size() - 1);
    if (name.equals("reason")) {
      last.fields.merge(name, value, Accepted::joined);
    } else if (last.fields.putIfAbsent(name, value) != null) {
      Map<String, String> fields = new HashMap<>(Map.of(name, value));
      fields.putIfAbsent("statement", last.fields.get("statement"));
      drafts.add(new Draft(line, last.cause, last.table, true, fields));
    }
  }

  private static boolean isSkipped(String line) {
    return line.isEmpty() || line.strip().startsWith("#");
  }

  /** The user's own comments are kept, at the top. */
  void write(Accepted accepted) throws IOException {
    StringBuilder text = new StringBuilder(FORMAT + "\n" + ADVICE + "\n");
    lines().stream()
        .filter(line -> line.strip().startsWith("#") && !line.equals(ADVICE))
        .forEach(comment -> text.append(comment.strip()).append('\n'));
    accepted
        .entries()
        .forEach(
            (entry, reason) ->
                text.append("\n" + entry.head())
                    .append(entry.method().isEmpty() ? "" : " | in: " + entry.method())
                    .append(" | statement: " + entry.statement() + reasonLine(reason)));
    accepted
        .firstFormat()
        .forEach(
            (entry, reason) ->
                text.append("\n" + entry.head() + "\n  statement: " + entry.statement())
                    .append(entry.method().isEmpty() ? "" : "\n  in: " + entry.method())
                    .append(reasonLine(reason)));
    RunFolder.replace(path, text.toString().getBytes(UTF_8));
  }

  private static String reasonLine(String reason) {
    return ("\n  reason: " + reason).stripTrailing() + "\n";
  }

  private List<String> lines() {
    try {
      if (!Files.exists(path)) {
        return List.of();
      }
      if (Files.size(path) > MOST_BYTES) {
        throw new SetupException(path + " is over 20 MB, so it is no list of accepted findings.");
      }
      return Files.readString(path)
          .replace("\uFEFF", "")
          .lines()
          .map(String::stripTrailing)
          .toList();
    } catch (CharacterCodingException e) {
      throw new SetupException(path + " is not UTF-8. Save it in that encoding.", e);
    } catch (IOException e) {
      throw new SetupException("Could not read " + path + ": " + e, e);
    }
  }

  private SetupException error(int index, String what) {
    return new SetupException(path + ", line " + (index + 1) + ": " + what);
  }
}
