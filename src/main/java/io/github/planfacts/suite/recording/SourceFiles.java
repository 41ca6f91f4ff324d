package io.github.planfacts.suite.recording;

import io.github.planfacts.base.machine.Command;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Finds the source of a class, so that a report can point into the repository. */
public final class SourceFiles {
  private static final List<String> ROOTS = List.of("src/main/java", "src/main/kotlin", "src");

  private SourceFiles() {}

  static Site at(StackWalker.StackFrame frame, String repository) {
    Class<?> type = frame.getDeclaringClass();
    String file = fileName(frame);
    // The number of a lambda or an anonymous class changes when another is added above it.
    String method = frame.getMethodName().replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1");
    return new Site(
        type.getName().replaceFirst(".*\\.", "").replaceAll("\\$\\d+", "").replace('$', '.')
            + "."
            + method,
        find(type, file).map(SourceFiles::fromRoot).orElse(inPackage(type, file)),
        Math.max(0, frame.getLineNumber()),
        repository);
  }

  /** Such as {@code Orders.java:12}. It does not look for the file. */
  static String source(StackWalker.StackFrame frame) {
    return new Site("", fileName(frame), frame.getLineNumber(), "").source();
  }

  private static String fileName(StackWalker.StackFrame frame) {
    return Objects.requireNonNullElse(
        frame.getFileName(), outerName(frame.getDeclaringClass()) + ".java");
  }

  /** A proxy's frame has no line, and neither has an interface, so the source is searched. */
  static Site declaring(Class<?> type, String method) {
    String name = outerName(type);
    Optional<Path> file = find(type, name + ".java").or(() -> find(type, name + ".kt"));
    String label = type.getSimpleName() + "." + method;
    return new Site(
        label,
        file.map(SourceFiles::fromRoot).orElse(inPackage(type, name + ".java")),
        file.map(source -> lineOf(source, method)).orElse(0),
        label);
  }

  private static int lineOf(Path source, String method) {
    Pattern declaration =
        Pattern.compile(
            "^\\s*(?![\\s*/]|return\\b)[^=]*[\\w>\\]]\\s+" + Pattern.quote(method) + "\\s*\\(");
    try {
      List<String> lines = Command.read(source).lines().toList();
      return IntStream.range(0, lines.size())
              .filter(index -> declaration.matcher(lines.get(index)).find())
              .findFirst()
              .orElse(0)
          + 1;
    } catch (IOException unreadable) {
      return 0;
    }
  }

  private static String outerName(Class<?> type) {
    return type.getName().replaceFirst(".*\\.", "").replaceFirst("(?<=.)\\$.*", "");
  }

  private static String inPackage(Class<?> type, String file) {
    return type.getPackageName().isEmpty()
        ? file
        : type.getPackageName().replace('.', '/') + "/" + file;
  }

  private static Optional<Path> find(Class<?> type, String file) {
    return outputOf(type).stream()
        .flatMap(output -> upFrom(output.toPath()).limit(6))
        .flatMap(module -> ROOTS.stream().map(module::resolve))
        .map(root -> root.resolve(inPackage(type, file)))
        .filter(Files::isRegularFile)
        .findFirst();
  }

  /** The folder or jar that the class came from. */
  public static Optional<File> outputOf(Class<?> type) {
    return Optional.ofNullable(type.getProtectionDomain().getCodeSource())
        .map(source -> FileUtils.toFile(source.getLocation()));
  }

  /** An absolute path as it is from the root of its repository, or else of the build. */
  public static String fromRoot(Path file) {
    Path root =
        upFrom(file)
            .filter(folder -> Files.exists(folder.resolve(".git")))
            .findFirst()
            .orElse(Path.of("").toAbsolutePath());
    return root.relativize(file).toString().replace(File.separatorChar, '/');
  }

  private static Stream<Path> upFrom(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent);
  }
}
