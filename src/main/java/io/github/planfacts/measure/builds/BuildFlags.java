package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Csv;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * How two builds were compiled. The keys are "compiler" and {@code pg_config} names like CFLAGS.
 */
record BuildFlags(Map<String, String> baseline, Map<String, String> candidate) {
  /** Matches flags that do not change the machine code, such as warnings and paths. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "-W(?![lap],).*|-[IL].*|-Wl,-rpath.*|-f\\w+-prefix-map=.*|--(\\w*prefix|\\w+dir|with-(includes|lib\\w*s|system-tzdata))=.*|[A-Z_]+=.*/.*|/.*|-isystem|-pipe");

  /** Describes each entry that differs between the builds, or is known for only one of them. */
  List<String> differences() {
    Set<String> names = new LinkedHashSet<>(baseline.keySet());
    names.addAll(candidate.keySet());
    List<String> lines = new ArrayList<>();
    for (String name : names) {
      List<String> ofBaseline = words(name, baseline);
      List<String> ofCandidate = words(name, candidate);
      if (!ofBaseline.equals(ofCandidate)) {
        lines.add(name + " of the baseline only: " + missingFrom(ofCandidate, ofBaseline));
        lines.add(name + " of the candidate only: " + missingFrom(ofBaseline, ofCandidate));
      }
    }
    return lines;
  }

  /** Describes what both builds have, without what leaves the machine code as it is. */
  List<String> shared() {
    List<String> lines = new ArrayList<>();
    for (String name : baseline.keySet()) {
      List<String> words =
          words(name, baseline).stream().filter(words(name, candidate)::contains).toList();
      if (!words.isEmpty()) {
        lines.add(name + ": " + String.join(" ", words));
      }
    }
    return lines;
  }

  private static List<String> words(String name, Map<String, String> flags) {
    String value = flags.getOrDefault(name, "(unknown)");
    if (name.equals("compiler")) {
      return List.of(value);
    }
    // CONFIGURE quotes each argument, and repeats CFLAGS and the like among them.
    return Pattern.compile("'([^']*)'|\\S+")
        .matcher(value)
        .results()
        .map(word -> word.group().replace("'", ""))
        .filter(word -> !HARMLESS.matcher(word).matches() && !word.matches("[A-Z]+FLAGS=.*"))
        .toList();
  }

  /**
   * Lists the words that {@code other} lacks. If only the order differs, shows the order, which
   * matters because the last optimization level wins.
   */
  private static String missingFrom(List<String> other, List<String> words) {
    if (Set.copyOf(other).equals(Set.copyOf(words))) {
      return "the order " + String.join(" ", words);
    }
    List<String> own = words.stream().filter(word -> !other.contains(word)).distinct().toList();
    return own.isEmpty() ? "nothing" : String.join(" ", own);
  }

  String csv() {
    StringBuilder csv = new StringBuilder(Csv.row("build", "name", "value"));
    baseline.forEach((name, value) -> csv.append(Csv.row("baseline", name, value)));
    candidate.forEach((name, value) -> csv.append(Csv.row("candidate", name, value)));
    return csv.toString();
  }
}
