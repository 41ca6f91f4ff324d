package io.github.planfacts.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.machine.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** planfacts-cli.jar, run as its users do. */
public final class Jar {
  private Jar() {}

  public record Ended(int code, String output) {}

  /** Arguments that start with -D go to the JVM. */
  public static ProcessBuilder command(Path folder, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    Stream.of(arguments).filter(argument -> argument.startsWith("-D")).forEach(command::add);
    command.addAll(
        List.of("-jar", Path.of("target/planfacts-cli.jar").toAbsolutePath().toString()));
    Stream.of(arguments).filter(argument -> !argument.startsWith("-D")).forEach(command::add);
    ProcessBuilder builder = Command.builder(command, folder);
    builder.environment().keySet().removeIf(name -> name.matches("PLANFACTS_.*|RESULTS_DIR"));
    return builder;
  }

  public static Ended run(Path folder, String... arguments) {
    Command.Result result =
        Uncheck.get(() -> Command.run(command(folder, arguments), Duration.ofMinutes(10)));
    return new Ended(result.exitCode(), result.output());
  }

  static String assertEnds(int code, Path folder, String... arguments) {
    Ended ended = run(folder, arguments);
    assertThat(ended.code()).as(ended.output()).isEqualTo(code);
    return ended.output();
  }
}
