package io.github.planfacts.story.format;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.server.script.Scripts;
import io.github.planfacts.server.script.SourceLine;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A story, as far as it can be known without a server.
 *
 * @param name its path below the folder that it was found in
 * @param directives those of all its branches
 * @param words the names that its statements have
 * @param included the files that it includes
 */
public record StoryFile(
    String name,
    Path path,
    List<Directive> directives,
    List<Variation> variations,
    Set<String> words,
    List<Path> included) {
  private static final int LONGEST_SHOWN = 100_000;

  /** Reads a script, which need not have any directive. */
  public static StoryFile read(Path path, String name) {
    StoryScanner scanned = new StoryScanner(path);
    List<Variation> variations =
        Variation.of(
            scanned.directives.stream().filter(directive -> directive.is(Keyword.VARY)).toList());
    StoryFile story =
        new StoryFile(name, path, scanned.directives, variations, scanned.words, scanned.included);
    story.checkHeadings();
    story.directives().forEach(story::check);
    return story;
  }

  /** What it says in a sentence, or else its name. */
  public String claim() {
    return all(Keyword.CLAIM).isEmpty() ? name : joined(Keyword.CLAIM);
  }

  /** Its credit, which may be empty. */
  public String source() {
    return joined(Keyword.SOURCE);
  }

  /** The servers that it names, or else the default version. */
  public List<String> servers() {
    return all(Keyword.ON).isEmpty()
        ? List.of(Versions.DEFAULT)
        : SettingValues.servers(joined(Keyword.ON));
  }

  /** Its first lines, for the report. */
  public String text() {
    StringBuilder text = new StringBuilder();
    Scripts.forEachLine(path, (line, place) -> text.append(line).length() < LONGEST_SHOWN);
    return text.toString();
  }

  public List<Directive> all(Keyword keyword) {
    return directives.stream().filter(directive -> directive.is(keyword)).toList();
  }

  public Set<String> measures() {
    return all(Keyword.MEASURE).stream()
        .map(measure -> measure.argument(0))
        .collect(Collectors.toSet());
  }

  /** Whether other work on the machine would disturb it. */
  public boolean needsQuiet(Configuration configuration) {
    return directives.stream()
        .anyMatch(
            directive ->
                directive.is(Keyword.EVICT)
                    || (directive.isTimed() && !configuration.timingsOff()));
  }

  public void requireClaim() {
    if (directives.stream().noneMatch(directive -> directive.keyword().isClaim())) {
      throw error(
          "This story claims nothing that can be tested. It needs a line such as '--@ shows Seq Scan', between a '--@ measure NAME' and its statement.");
    }
  }

  /** An error of the whole story, which points to its first claim. */
  public SetupException error(String causeAndRemedy) {
    SourceLine place =
        directives.stream()
            .filter(directive -> directive.keyword().isClaim())
            .map(Directive::place)
            .findFirst()
            .orElse(new SourceLine(path, 1));
    return Directive.error(place, causeAndRemedy);
  }

  /** The values of its one {@code vary}, for a claim that is judged over them. */
  public List<Long> points(Directive claim) {
    List<String> values =
        variations.stream().flatMap(variation -> variation.values().values().stream()).toList();
    if (all(Keyword.VARY).size() == 1
        && values.size() > 1
        && values.stream().allMatch(value -> value.matches("\\d{1,18}"))) {
      List<Long> points = values.stream().map(Long::valueOf).toList();
      if (points.equals(points.stream().distinct().sorted().toList())) {
        return points;
      }
    }
    throw claim.error(
        "This claim needs exactly one vary, with two whole numbers or more in rising order, such as '%s'."
            .formatted(Keyword.VARY.example()));
  }

  private String joined(Keyword keyword) {
    return all(keyword).stream().map(line -> line.argument(0)).collect(Collectors.joining(" "));
  }

  private void checkHeadings() {
    for (Keyword keyword : List.of(Keyword.CLAIM, Keyword.ON)) {
      List<Directive> lines = all(keyword);
      for (int at = 1; at < lines.size(); at++) {
        if (keyword == Keyword.ON
            || lines.get(at).place().line() != lines.get(at - 1).place().line() + 1) {
          throw lines
              .get(at)
              .error(
                  "The story has its '%s' in line %s already. Join the two, or make two stories."
                      .formatted(keyword.word(), lines.get(0).place().line()));
        }
      }
    }
  }

  private void check(Directive directive) {
    switch (directive.keyword()) {
      case ON -> {
        try {
          SettingValues.servers(directive.argument(0));
        } catch (SetupException e) {
          throw directive.error(String.valueOf(e.getMessage()));
        }
      }
      case WHEN, EXPECT, GROWTH ->
          Condition.of(directive, directive.argument(0)).requireKnown(measures());
      case PUBLISHED -> {
        if (Figure.named(directive.argument(0)).isEmpty()) {
          throw directive.error(
              "Name one of the measure's figures first: "
                  + String.join(", ", Figure.columns())
                  + ".");
        }
      }
      default -> checkCompared(directive);
    }
    if (directive.isOverValues()) {
      points(directive);
    }
  }

  private void checkCompared(Directive directive) {
    for (String measure : directive.compared()) {
      if (!measures().contains(measure)) {
        throw Condition.unknownMeasure(directive, measure, measures());
      }
    }
    if (Set.copyOf(directive.compared()).size() == 1) {
      throw directive.error("A measure cannot be compared with itself. Name two.");
    }
  }
}
