package io.github.planfacts.suite.judging;

import io.github.planfacts.base.config.Environment;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.function.Failable;
import org.w3c.dom.Document;
import org.xml.sax.SAXException;

/** The test classes that Surefire or Failsafe runs, by their documented options and defaults. */
record SurefireSelection(
    Predicate<String> classes, List<String> groups, List<String> excludedGroups) {
  /**
   * Whether a class that has not run is selected as this fork's was. A fork that is not reused gets
   * one class, and is never told whether it is the last.
   */
  static boolean hasMore(Collection<String> own, TestsRun soFar, TestsRun.Discovery discovery) {
    if (own.size() != 1) {
      return false;
    }
    List<Document> poms = poms();
    SurefireSelection selection =
        Stream.of(
                of(poms, "surefire", "test", "Test*, *Test, *Tests, *TestCase"),
                of(poms, "failsafe", "it.test", "IT*, *IT, *ITCase"),
                of(poms, "", "", "*"))
            .filter(next -> own.stream().allMatch(next.classes))
            .findFirst()
            .orElseThrow();
    return soFar.roots().stream()
        .map(File::new)
        .filter(File::isDirectory)
        .flatMap(SurefireSelection::classesIn)
        .filter(name -> !soFar.classes().contains(name))
        .filter(selection.classes)
        .anyMatch(name -> discovery.hasTests(name, selection.groups, selection.excludedGroups));
  }

  private static SurefireSelection of(
      List<Document> poms, String plugin, String option, String usualNames) {
    String included = configured(poms, plugin, "includes/include");
    Predicate<String> classes =
        option.isEmpty() || option(option).isEmpty()
            ? matching(included.isEmpty() ? usualNames : included)
                .and(matching(configured(poms, plugin, "excludes/exclude")).negate())
            : matching(option(option));
    return new SurefireSelection(
        classes,
        list(option("groups") + "," + configured(poms, plugin, "groups")),
        list(option("excludedGroups") + "," + configured(poms, plugin, "excludedGroups")));
  }

  /** The module's POM, and those of the folders above it. */
  private static List<Document> poms() {
    List<Document> poms = new ArrayList<>();
    for (File folder = new File(option("basedir")).getAbsoluteFile();
        folder != null && new File(folder, "pom.xml").isFile();
        folder = folder.getParentFile()) {
      try {
        poms.add(
            DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new File(folder, "pom.xml")));
      } catch (IOException | ParserConfigurationException | SAXException e) {
        break; // Maven could not have read it either, so it is no POM of this build.
      }
    }
    return poms;
  }

  /** What they give the plugin outside profiles. */
  private static String configured(List<Document> poms, String plugin, String parameter) {
    String path =
        "/project/build//plugin[artifactId='maven-%s-plugin']//configuration/%s[not(contains(., '${'))]"
            .formatted(plugin, parameter);
    XPath xpath = XPathFactory.newDefaultInstance().newXPath();
    List<String> values = new ArrayList<>();
    for (Document pom : poms) {
      Failable.call(() -> xpath.evaluateExpression(path, pom, XPathNodes.class))
          .forEach(node -> values.add(node.getTextContent()));
    }
    return String.join(",", values);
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
