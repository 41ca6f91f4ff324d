package io.github.planfacts.cli;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Passwords;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point of planfacts-cli.jar. */
@Internal
@Command(
    name = "java -jar planfacts-cli.jar",
    description = "Tests claims about PostgreSQL's plans on any version or build.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "%nExamples:",
      "  java -jar planfacts-cli.jar run story.sql --on 17,18",
      "  java -jar planfacts-cli.jar bisect bug-report.sql",
      "  java -jar planfacts-cli.jar compare story.sql --baseline 17 --candidate 18",
      "  java -jar planfacts-cli.jar run --help",
      "%nExit codes:",
      "    0  No claim is broken, or the search has ended.",
      "    1  A claim is broken, or the candidate is worse.",
      "    2  The command or the story is wrong.",
      "  125  A server could not be had, built or started."
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    WarmUp.forStarting();
    Shutdown shutdown = new Shutdown();
    int code = Exit.WRONG.code;
    try {
      DefaultRepository.apply();
      code = execute(shutdown::hasBegun, arguments);
    } catch (Throwable unforeseen) {
      // The JVM would exit with 1, which tells of a broken claim.
      System.err.println(ExceptionUtils.getStackTrace(unforeseen));
    } finally {
      shutdown.exit(code);
    }
  }

  static int execute(BooleanSupplier isStopping, String... arguments) {
    for (String setting :
        Stream.of(arguments).filter(word -> word.startsWith("-Dplanfacts.")).toList()) {
      System.err.println(
          "Put " + Passwords.masked(setting) + " before -jar, since it is a setting for Java.");
      return Exit.WRONG.code;
    }
    return new CommandLine(new Main())
        .addSubcommand(new RunCommand(isStopping))
        .addSubcommand(new BisectCommand())
        .addSubcommand(new CompareCommand(isStopping))
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              if (!isStopping.getAsBoolean()) {
                command
                    .getErr()
                    .println(
                        error instanceof SetupException
                            ? error.getMessage()
                            : ExceptionUtils.getStackTrace(error));
              }
              return Exit.WRONG.code;
            })
        .execute(arguments);
  }
}
