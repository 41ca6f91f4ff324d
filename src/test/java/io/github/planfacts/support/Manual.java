package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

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
  /** A fenced block. A second word after its fence, which no reader sees, is its name. */
  public static final String BLOCK = "(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$";

  private Manual() {}

  /**
   * A fenced block.
   *
   * @param name the name by which a test takes it, a file's name, or the empty string
   */
  public record Example(String language, String name, String text) {
    /** The reader is told to save it under its name. */
    public boolean isFile() {
      return name.contains(".");
    }

    /** It has its imports. Other Java is quoted from an example project. */
    public boolean isWholeClass() {
      return language.equals("java") && text.startsWith("import ");
    }

    /** It shows lines that the command above it prints. */
    public boolean isOutput() {
      return language.equals("text") && name.isEmpty();
    }

    /** The commands of a shell block without a name, each on one line and with its comment. */
    public List<String> commands() {
      return language.equals("sh") && name.isEmpty()
          ? text.replaceAll("\\\\\n *", "").lines().toList()
          : List.of();
    }
  }

  /** Whether ManualCheck runs this command. Maven takes too long, and is left to .ci's scripts. */
  public static boolean isQuick(String command) {
    return command.startsWith("java ");
  }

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

  public static List<Example> examples(Path page) {
    return find(page, BLOCK)
        .map(block -> new Example(block.group(1), block.group(2), block.group(3)))
        .toList();
  }

  public static Stream<Example> examples() {
    return pages().stream().flatMap(page -> examples(page).stream());
  }

  /** The text of the one block with this name. */
  public static String named(String name) {
    List<Example> named = examples().filter(example -> example.name().equals(name)).toList();
    assertThat(named).as("The manual's blocks named %s", name).hasSize(1);
    return named.get(0).text();
  }
}
