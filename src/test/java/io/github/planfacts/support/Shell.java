package io.github.planfacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.commons.io.function.Uncheck;

/** Runs the system's programs. */
public final class Shell {
  private Shell() {}

  /** The output of a program that must succeed. */
  public static String run(ProcessBuilder program) {
    Process process = Uncheck.get(() -> program.redirectErrorStream(true).start());
    String output = new String(Uncheck.get(() -> process.getInputStream().readAllBytes()), UTF_8);
    assertThat(process.onExit().join().exitValue())
        .as("%s: %s", program.command(), output)
        .isZero();
    return output.strip();
  }

  public static String run(String... command) {
    return run(new ProcessBuilder(List.of(command)));
  }

  public static boolean succeeds(String script) {
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", script).redirectErrorStream(true);
    shell.redirectOutput(ProcessBuilder.Redirect.DISCARD);
    return Uncheck.get(shell::start).onExit().join().exitValue() == 0;
  }

  public static void signal(String signal, long pid) {
    run("sh", "-c", "kill -" + signal + " " + pid);
  }
}
