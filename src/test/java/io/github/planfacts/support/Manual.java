package io.github.planfacts.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** The README and the pages under docs. */
public final class Manual {
  private Manual() {}

  public static List<Path> pages() {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(Stream.of(Path.of("README.md")), docs.sorted())
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Stream<MatchResult> find(Path page, String regex) {
    return Pattern.compile(regex).matcher(Uncheck.get(() -> Files.readString(page))).results();
  }

  public static List<String> examples(Path page, String language) {
    return find(page, "(?s)```" + language + "\n(.*?)```").map(block -> block.group(1)).toList();
  }

  public static String example(String page, String language) {
    return examples(Path.of(page), language).get(0);
  }

  /** Those with imports stand alone; the others are quoted from an example project. */
  public static Stream<String> javaExamples(boolean standingAlone) {
    return pages().stream()
        .flatMap(page -> examples(page, "java").stream())
        .filter(example -> example.startsWith("import ") == standingAlone);
  }
}
