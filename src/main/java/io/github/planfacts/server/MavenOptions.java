package io.github.planfacts.server;

import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.machine.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;

/** The options of the Maven that runs this build, which a Maven that we start has to follow. */
record MavenOptions(boolean offline, List<String> settingsArguments) {
  private static final Pattern SETTINGS =
      Pattern.compile("(?s)(?:--settings[= ]|-s[= ]?|(--global-settings[= ]|-gs[= ]?))(.+)");
  private static final String PROJECT = "-Dmaven.multiModuleProjectDirectory=";

  /**
   * The properties {@code maven.offline} and {@code maven.settings} serve where a system hides
   * arguments.
   */
  static MavenOptions current() {
    List<String> arguments = new ArrayList<>();
    List<Path> folders = new ArrayList<>();
    BuildPrograms.runningMaven()
        .ifPresent(
            maven -> {
              arguments.addAll(BuildPrograms.arguments(maven));
              folders.add(Path.of("/proc", String.valueOf(maven.pid()), "cwd"));
            });
    arguments.stream()
        .filter(argument -> argument.startsWith(PROJECT))
        .map(argument -> Path.of(argument.substring(PROJECT.length())))
        .findFirst()
        .ifPresent(
            project -> {
              folders.add(project);
              arguments.addAll(0, configured(project.resolve(".mvn/maven.config")));
            });
    folders.add(Path.of(""));
    Environment.property("maven.settings").ifPresent(file -> arguments.addAll(List.of("-s", file)));
    if (Boolean.parseBoolean(Environment.standard("maven.offline"))) {
      arguments.add("-o");
    }
    return parse(arguments, folders);
  }

  private static List<String> configured(Path file) {
    return Files.isRegularFile(file)
        ? Uncheck.get(() -> Command.read(file))
            .lines()
            .filter(line -> !line.startsWith("#"))
            .flatMap(line -> Stream.of(StringUtils.split(line)))
            .toList()
        : List.of();
  }

  /** A relative path is looked for in each of the folders. The last option of a kind counts. */
  static MavenOptions parse(List<String> arguments, List<Path> folders) {
    Map<String, String> files = new TreeMap<>();
    for (int i = 0; i < arguments.size(); i++) {
      String argument = arguments.get(i);
      boolean takesNext = argument.matches("-g?s|--(global-)?settings") && i + 1 < arguments.size();
      Matcher option =
          SETTINGS.matcher(takesNext ? argument + " " + arguments.get(i + 1) : argument);
      if (option.matches()) {
        folders.stream()
            .map(folder -> folder.resolve(option.group(2)).toAbsolutePath())
            .filter(Files::isRegularFile)
            .findFirst()
            .ifPresent(file -> files.put(option.group(1) == null ? "-s" : "-gs", file.toString()));
      }
    }
    return new MavenOptions(
        arguments.contains("-o") || arguments.contains("--offline"),
        files.entrySet().stream()
            .flatMap(file -> Stream.of(file.getKey(), file.getValue()))
            .toList());
  }
}
