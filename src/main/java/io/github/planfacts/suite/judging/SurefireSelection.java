package io.github.planfacts.suite.judging;

import io.github.planfacts.base.config.Environment;
import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;

/** The test classes that Surefire or Failsafe runs, by their documented options and defaults. */
final class SurefireSelection {
  private static final String OF_SUREFIRE = "Test*, *Test, *Tests, *TestCase";
  private static final String OF_FAILSAFE = "IT*, *IT, *ITCase";

  private SurefireSelection() {}

  /**
   * Whether a class that has not run is selected as this fork's was. A fork that is not reused gets
   * one class, and is never told whether it is the last.
   */
  static boolean hasMore(Collection<String> own, TestsRun soFar, TestsRun.Discovery discovery) {
    if (own.size() != 1) {
      return false;
    }
    Predicate<String> selection =
        Stream.of(option("test"), option("it.test"), OF_SUREFIRE, OF_FAILSAFE)
            .map(SurefireSelection::matching)
            .filter(next -> own.stream().allMatch(next))
            .findFirst()
            .orElse(any -> true);
    return soFar.roots().stream()
        .map(File::new)
        .filter(File::isDirectory)
        .flatMap(SurefireSelection::classesIn)
        .filter(name -> !soFar.classes().contains(name))
        .filter(selection)
        .anyMatch(
            name ->
                discovery.hasTests(name, list(option("groups")), list(option("excludedGroups"))));
  }

  /** A pattern may have a package or a folder, wildcards, an extension and methods. */
  private static Predicate<String> matching(String patterns) {
    List<String> names =
        list(patterns).stream()
            .map(
                pattern ->
                    pattern
                        .replaceFirst("(\\.java|\\.class)?(#.*)?$", "")
                        .replace("**/", "")
                        .replace('/', '.'))
            .toList();
    return type ->
        names.stream()
            .anyMatch(
                name ->
                    FilenameUtils.wildcardMatch(
                        name.contains(".") ? "." + type : type.replaceFirst(".*\\.", ""),
                        name.contains(".") ? "*." + name : name));
  }

  private static Stream<String> classesIn(File root) {
    return FileUtils.listFiles(root, new String[] {"class"}, true).stream()
        .map(
            file ->
                FilenameUtils.removeExtension(root.toPath().relativize(file.toPath()).toString()))
        .map(path -> path.replace(File.separatorChar, '.'))
        .filter(name -> !name.contains("$"));
  }

  private static String option(String name) {
    return Environment.property(name).orElse("");
  }

  private static List<String> list(String text) {
    return Stream.of(text.split(",")).map(String::strip).filter(next -> !next.isEmpty()).toList();
  }
}
