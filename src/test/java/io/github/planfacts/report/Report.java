package io.github.planfacts.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds the report from Allure's results, be they one run's or several runs' together. Maven runs
 * it from source on Allure's class path, so that merging needs no build; hence it is one class. The
 * resources in {@code report/} give the page its first screen, its words and its search.
 */
public final class Report {
  private static final String CATEGORIES =
      """
      [{"name": "Broken", "matchedStatuses": ["failed"]},
       {"name": "Set-up error", "matchedStatuses": ["broken"]},
       {"name": "Inconclusive", "matchedStatuses": ["unknown"]},
       {"name": "Skipped", "matchedStatuses": ["skipped"]}]
      """;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern VERSION = Pattern.compile("(?<=PostgreSQL )\\d[\\w.]*");

  // The report is one file, so its history can be had only from inside it.
  private static final Pattern HISTORY =
      Pattern.compile("d\\('history/([\\w-]+\\.json)','([^']*+)'\\)");

  private Report() {}

  /** Takes the folders of Allure, its results, the report and the history. */
  public static void main(String[] folders) throws IOException, InterruptedException {
    Path results = Path.of(folders[1]);
    Path report = Path.of(folders[2]);
    Path history = Path.of(folders[3]);
    Files.createDirectories(results);
    Set<String> versions = new TreeSet<>(Comparator.comparing(ModuleDescriptor.Version::parse));
    for (Path file : list(results, "*-result.json")) {
      ObjectNode test = (ObjectNode) JSON.readTree(file.toFile());
      restate(test);
      JSON.writeValue(file.toFile(), test);
      VERSION.matcher(server(test)).results().forEach(version -> versions.add(version.group()));
    }
    Files.writeString(results.resolve("categories.json"), CATEGORIES);
    restoreHistory(history, results);
    String title =
        "PostgreSQL plan facts"
            + (versions.isEmpty() ? "" : " (" + String.join(", ", versions) + ")");
    generate(Path.of(folders[0]), results, report, title);
    Path index = report.resolve("index.html");
    String page = Files.readString(index);
    String frame =
        "<style>%s</style><script>%s</script>"
            .formatted(resource("report.css"), resource("overview.js") + resource("frame.js"));
    Files.writeString(index, page.replace("</body>", frame + "</body>"));
    Matcher saved = HISTORY.matcher(page);
    while (saved.find()) {
      Files.write(history.resolve(saved.group(1)), Base64.getDecoder().decode(saved.group(2)));
    }
  }

  /** Gives each of our states a status of its own. Doing so twice changes nothing more. */
  private static void restate(ObjectNode test) {
    // A class that failed before its tests has no server, and would pass for a retry of another's.
    if (server(test).isEmpty() && test.has("historyId")) {
      test.set("historyId", test.get("uuid"));
    }
    if (test.get("statusDetails") instanceof ObjectNode details) {
      String message = details.path("message").asText("");
      if (message.startsWith("Inconclusive: ")) {
        test.put("status", "unknown");
      } else if (test.path("status").asText().equals("skipped")) {
        details.put("message", message.replaceFirst("^Assumption failed: ", "")).remove("trace");
      }
    }
  }

  private static String server(JsonNode test) {
    for (JsonNode parameter : test.path("parameters")) {
      if (parameter.path("name").asText().equals("server")) {
        return parameter.path("value").asText();
      }
    }
    return "";
  }

  private static String resource(String name) throws IOException {
    try (InputStream text = Report.class.getResourceAsStream("/report/" + name)) {
      return new String(Objects.requireNonNull(text, name).readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static void restoreHistory(Path history, Path results) throws IOException {
    Files.createDirectories(history);
    Path restored = Files.createDirectories(results.resolve("history"));
    for (Path file : list(history, "*.json")) {
      Files.copy(file, restored.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private static void generate(Path allure, Path results, Path report, String title)
      throws IOException, InterruptedException {
    Path lib = allure.resolve("lib");
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-classpath",
            lib + File.separator + "*" + File.pathSeparator + lib.resolve("config"),
            "io.qameta.allure.CommandLine",
            "generate",
            results.toString(),
            "--single-file",
            "--clean",
            "--name",
            title,
            "--output",
            report.toString());
    command.environment().put("APP_HOME", allure.toString());
    command.environment().put("ALLURE_NO_ANALYTICS", "true");
    if (command.inheritIO().start().waitFor() != 0) {
      throw new IOException("Allure could not build the report; its reason is above.");
    }
  }

  private static List<Path> list(Path folder, String glob) throws IOException {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, glob)) {
      found.forEach(files::add);
    }
    return files;
  }
}
