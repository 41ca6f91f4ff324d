package io.github.planfacts.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Builds the report from Allure's results, be they one run's or several runs' together. Maven runs
 * it from source on Allure's class path, so that merging needs no build; hence it is one file.
 */
public final class Report {
  private static final String INCONCLUSIVE = "Inconclusive: ";
  private static final String CATEGORIES =
      """
      [{"name": "False claim", "matchedStatuses": ["failed"], "messageRegex": "(?!%1$s).*"},
       {"name": "Broken set-up", "matchedStatuses": ["broken"]},
       {"name": "Inconclusive", "matchedStatuses": ["failed", "skipped"], "messageRegex": "%1$s.*"},
       {"name": "Skipped", "matchedStatuses": ["skipped"], "messageRegex": "(?!%1$s).*"}]
      """
          .formatted(INCONCLUSIVE);
  private static final List<String> VERDICTS =
      List.of(
          "hold", "false", "with a broken set-up", "inconclusive", "without a claim", "skipped");
  // Allure has no setting for its first page. One widget counts features as if they were tests.
  private static final String OVERVIEW_STYLE =
      """
      <style>
      .widgets-grid__col { display: flex; flex-direction: column }
      .widget[data-id=summary], .widget[data-id=categories] { order: -2 }
      .widget[data-id=environment] { order: -1 }
      .widget[data-id=behaviors], .widget[data-id=executors] { display: none }
      </style>
      """;
  private static final Pattern VERSION = Pattern.compile("(?<=PostgreSQL )\\d[\\w.]*");

  // The report is one file, so its history can be had only from inside it.
  private static final Pattern HISTORY =
      Pattern.compile("d\\('history/([\\w-]+\\.json)','([^']*+)'\\)");

  private Report() {}

  /** One test's result, with each value under its JSON pointer. */
  private record Result(Path file, Map<String, String> values) {
    static Result read(Path file) throws IOException {
      Map<String, String> values = new HashMap<>();
      try (JsonParser json = new JsonFactory().createParser(file.toFile())) {
        for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
          if (token.isScalarValue()) {
            values.put(json.getParsingContext().pathAsPointer().toString(), json.getText());
          }
        }
      }
      return new Result(file, values);
    }

    String get(String pointer) {
      return values.getOrDefault(pointer, "");
    }

    Optional<String> server() {
      return parameter("server");
    }

    Optional<String> parameter(String name) {
      return values.keySet().stream()
          .filter(pointer -> pointer.matches("/parameters/\\d+/name") && get(pointer).equals(name))
          .map(pointer -> get(pointer.replace("/name", "/value")))
          .findFirst();
    }

    boolean isRed() {
      return get("/status").matches("failed|broken");
    }

    int verdict() {
      if (get("/status").equals("passed") && values.containsValue("planfactsNoClaim")) {
        return VERDICTS.indexOf("without a claim");
      }
      return get("/statusDetails/message").startsWith(INCONCLUSIVE)
          ? VERDICTS.indexOf("inconclusive")
          : Math.floorMod(
              List.of("passed", "failed", "broken").indexOf(get("/status")), VERDICTS.size());
    }
  }

  /** Takes the folders of Allure, its results, the report and the history. */
  public static void main(String[] folders) throws IOException, InterruptedException {
    Path results = Path.of(folders[1]);
    Path report = Path.of(folders[2]);
    Path history = Path.of(folders[3]);
    Files.createDirectories(results);
    List<Result> tests = new ArrayList<>();
    for (Path file : list(results, "*-result.json")) {
      tests.add(Result.read(file));
    }
    keepSetUpsApart(tests);
    Files.writeString(results.resolve("categories.json"), CATEGORIES);
    writeServers(tests, results.resolve("environment.xml"));
    restoreHistory(history, results);
    generate(Path.of(folders[0]), results, report, title(tests));
    Path index = report.resolve("index.html");
    String page = Files.readString(index);
    Files.writeString(index, page.replaceFirst("</head>", OVERVIEW_STYLE + "</head>"));
    Matcher saved = HISTORY.matcher(page);
    while (saved.find()) {
      Files.write(history.resolve(saved.group(1)), Base64.getDecoder().decode(saved.group(2)));
    }
  }

  private static String title(List<Result> tests) {
    String versions =
        tests.stream()
            .flatMap(test -> VERSION.matcher(test.server().orElse("")).results())
            .map(MatchResult::group)
            .distinct()
            .sorted()
            .collect(Collectors.joining(", "));
    return "PostgreSQL plan facts" + (versions.isEmpty() ? "" : " (" + versions + ")");
  }

  /**
   * A class that failed before its tests has no server, and would pass for a retry of another's.
   */
  private static void keepSetUpsApart(List<Result> tests) throws IOException {
    for (Result test : tests) {
      if (test.server().isEmpty() && !test.get("/historyId").isEmpty()) {
        String id = "\"historyId\":\"%s\"";
        Files.writeString(
            test.file(),
            Files.readString(test.file())
                .replace(id.formatted(test.get("/historyId")), id.formatted(test.get("/uuid"))));
      }
    }
  }

  /**
   * Of a test that ran twice on one server under the same settings, the later run counts, as it
   * does for Allure.
   */
  private static void writeServers(List<Result> tests, Path file) throws IOException {
    Map<String, Result> latest = new HashMap<>();
    tests.stream()
        .sorted(Comparator.comparing(test -> test.get("/start")))
        .forEach(
            test -> latest.put(test.get(test.server().isEmpty() ? "/uuid" : "/historyId"), test));
    Map<String, List<Result>> byServer = new TreeMap<>();
    for (Result test : latest.values()) {
      byServer
          .computeIfAbsent(
              test.server().orElse("Without a named server"), server -> new ArrayList<>())
          .add(test);
    }
    String settings =
        latest.values().stream()
            .flatMap(test -> test.parameter("settings").stream())
            .distinct()
            .sorted()
            .map(given -> "; with " + given)
            .collect(Collectors.joining());

    // The first page shows five rows, so the sum and the servers with failures come first.
    StringBuilder rows =
        new StringBuilder(
            row("All claims", counts(latest.values()) + settings + redNames(latest.values())));
    byServer.entrySet().stream()
        .sorted(Comparator.comparing(server -> server.getValue().stream().noneMatch(Result::isRed)))
        .forEach(server -> rows.append(row(server.getKey(), counts(server.getValue()))));
    Files.writeString(file, "<environment>" + rows + "</environment>");
  }

  private static String redNames(Collection<Result> tests) {
    List<String> names =
        tests.stream()
            .filter(Result::isRed)
            .map(test -> '"' + test.get("/name") + '"')
            .distinct()
            .sorted()
            .toList();
    return names.isEmpty()
        ? ""
        : ". Failed: "
            + String.join(", ", names.subList(0, Math.min(names.size(), 3)))
            + (names.size() > 3 ? " and others" : "");
  }

  private static String counts(Collection<Result> tests) {
    return tests.stream()
        .collect(Collectors.groupingBy(Result::verdict, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(count -> count.getValue() + " " + VERDICTS.get(count.getKey()))
        .collect(Collectors.joining(", "));
  }

  private static String row(String key, String value) {
    return "<parameter><key>%s</key><value>%s</value></parameter>"
        .formatted(escaped(key), escaped(value));
  }

  private static String escaped(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("\\p{Cntrl}", " ");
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
