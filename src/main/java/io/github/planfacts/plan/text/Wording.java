package io.github.planfacts.plan.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;

/** Tells whether EXPLAIN could print a text, from the forms of its lines in explain-lines.txt. */
public final class Wording {
  private static final String NAME = "(?:[\\p{L}_][\\p{L}\\p{N}_$]*|\"[^\"]*\")";
  private static final Pattern TOKEN =
      Pattern.compile("->|--|!=|\\d+(?:\\.\\d+)?|%s(?:\\.%<s)*|'(?:[^']|'')*'|\\S".formatted(NAME));
  private static final Pattern NAME_PART = Pattern.compile(NAME);
  private static final Pattern OWN_WORD =
      Pattern.compile(
          "hashed|rescan|SubPlan|InitPlan|PARTIAL|(col|column|w)\\d+|(any|all|array|expr|exists|exists_to_any|minmax|multiexpr|rowcompare)_\\d+"
              + "|unnamed_subquery.*|\"(\\*.*\\*.*|ANY_subquery.*)\"|true|false|excluded|integer|bigint|smallint|boolean|character|varying|double|precision|real|with|without|zone");

  /** The server prints the operators that these stand for. */
  private static final Set<String> NEVER_IN_SQL =
      Set.of(";", "--", "!=", "IN", "LIKE", "ILIKE", "BETWEEN", "SIMILAR");

  private static final List<Form> FORMS = read();

  private final Names names;
  private final Set<String> options;

  /** What the database knows of the names in a text. */
  public interface Names {
    /** Whether a plan could have this name, or this key word in capitals. */
    boolean isKnown(String name);

    /** The {@code relkind} of each relation of this name, of which there may be none. */
    List<String> kindsOf(String name);
  }

  /** One form of a line, which is printed only under all of these options. */
  private record Form(List<String> options, List<Slot> slots) {}

  private record Slot(List<String> choices, boolean isOptional) {
    static Slot of(String written) {
      return new Slot(List.of(written.replace("?", "").split("\\|")), written.endsWith("?"));
    }
  }

  /** For an EXPLAIN that has these options on. */
  public Wording(Names names, Set<String> options) {
    this.names = names;
    this.options = options;
  }

  private static List<Form> read() {
    List<Form> forms = new ArrayList<>();
    List<String> options = List.of();
    for (String line :
        Uncheck.get(() -> IOUtils.toString(Wording.class.getResource("explain-lines.txt"), UTF_8))
            .lines()
            .toList()) {
      if (line.startsWith("[")) {
        options = List.of(StringUtils.split(line, "[ ]"));
      } else if (!line.isBlank() && !line.startsWith("--")) {
        forms.add(new Form(options, Stream.of(line.split(" ")).map(Slot::of).toList()));
      }
    }
    return List.copyOf(forms);
  }

  /**
   * The options that would have to be on as well for the text to be printed, which are none if it
   * can be printed as it is. It is empty if no EXPLAIN prints the text.
   */
  public Optional<List<String>> optionsMissingFor(String text) {
    List<String> missing = new ArrayList<>();
    for (String part : text.split("(?=\\((cost=|actual |never ))", -1)) {
      List<String> tokens = TOKEN.matcher(part).results().map(MatchResult::group).toList();
      Optional<List<String>> fewest =
          FORMS.stream()
              .filter(form -> hasPart(form.slots(), tokens))
              .map(
                  form ->
                      form.options().stream().filter(option -> !options.contains(option)).toList())
              .min(Comparator.comparing(List::size));
      if (fewest.isEmpty()) {
        return fewest;
      }
      missing.addAll(fewest.get());
    }
    return Optional.of(missing.stream().distinct().toList());
  }

  /** Whether the tokens fill slots that follow each other, anywhere in the form. */
  private boolean hasPart(List<Slot> slots, List<String> tokens) {
    BitSet open = new BitSet();
    open.set(0, slots.size());
    for (String token : tokens) {
      BitSet next = new BitSet();
      for (int at : open.stream().filter(slot -> slot < slots.size()).toArray()) {
        if (slots.get(at).choices().stream().anyMatch(choice -> fits(token, choice))) {
          int end = at + 1;
          while (end < slots.size() && slots.get(end).isOptional()) {
            end++;
          }
          next.set(slots.get(at).choices().contains("$sql") ? at : at + 1, end + 1);
        }
      }
      open = next;
    }
    return !open.isEmpty();
  }

  private boolean fits(String token, String choice) {
    return switch (choice) {
      case "#" -> Character.isDigit(token.charAt(0));
      case "$name" -> isName(token);
      case "$table" -> isName(token) && isScanned(parts(token));
      case "$index" -> isName(token) && mayBe("i", token);
      case "$sql" ->
          !NEVER_IN_SQL.contains(token) && (!NAME_PART.matcher(token).lookingAt() || isName(token));
      default -> choice.equals(token);
    };
  }

  /** Only a verbose plan has a table's schema. */
  private boolean isScanned(List<String> parts) {
    return parts.size() == (options.contains("verbose") ? 2 : 1)
        && mayBe("[rmftS]", parts.get(parts.size() - 1));
  }

  /**
   * No node scans a view or a partitioned table itself. What was dropped may have been anything.
   */
  private boolean mayBe(String kind, String name) {
    List<String> kinds = names.kindsOf(unquoted(name));
    return kinds.isEmpty() || kinds.stream().anyMatch(found -> found.matches(kind));
  }

  private boolean isName(String token) {
    return NAME_PART.matcher(token).lookingAt() && parts(token).stream().allMatch(this::isKnown);
  }

  /** A name with a capital is printed in quotes, and a second scan of a table gets a number. */
  private boolean isKnown(String part) {
    if (OWN_WORD.matcher(part).matches()) {
      return true;
    }
    return !part.matches("(?!\")(?=.*\\p{Lu}).*\\p{Ll}.*")
        && (names.isKnown(unquoted(part))
            || (part.matches(".+_\\d+") && isKnown(part.replaceFirst("_\\d+$", ""))));
  }

  private static List<String> parts(String token) {
    return NAME_PART.matcher(token).results().map(MatchResult::group).toList();
  }

  private static String unquoted(String name) {
    return name.replace("\"", "");
  }
}
