package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;

/** Reads a file and the files it includes as psql would, and carries out backslash commands. */
final class ScriptReader {
  private static final int MAX_INCLUDE_DEPTH = 32;
  private static final String IGNORED_COMMANDS =
      "(un)?restrict|q?echo|warn|timing|pset|[afHtTxC]|o|out|p|print|conninfo|l\\+?|list|d\\w*\\+?|z|s[fv]\\+?";

  private final ScriptLoader loader;
  private final LoadNotices notices;
  private final Variables variables;
  private final Set<String> skippedOutputFiles = new HashSet<>();
  private int depth;
  private Optional<ScriptStatement> lastQuery = Optional.empty();
  private Optional<SourceLine> openRestrict = Optional.empty();

  ScriptReader(ScriptLoader loader, LoadNotices notices, Variables variables) {
    this.variables = variables;
    this.loader = loader;
    this.notices = notices;
  }

  void read(ScriptFile file) throws SQLException {
    Splitter splitter =
        new Splitter(file, loader::hasStandardStrings, variables).telling(loader::hear);
    Branches branches = new Branches();
    for (Optional<Splitter.Part> next = splitter.next();
        next.isPresent();
        next = branches.isActive() ? splitter.next() : splitter.nextCommand()) {
      if (next.get() instanceof ScriptStatement statement) {
        take(statement, file);
      } else if (next.get() instanceof PsqlCommand command
          && !branches.follow(command, variables)
          && branches.isActive()) {
        if (command.name().matches("q|quit")) {
          splitter.pending().ifPresent(statement -> take(statement, file));
          return;
        }
        runCommand(command, splitter, file);
      }
    }
    branches.requireClosed();
    if (file.linesRead().line() == 0) {
      notices.ignored("an empty file", file.place());
    }
    if (depth == 0 && openRestrict.isPresent()) {
      throw file.place()
          .error(
              "the dump ends without the \\unrestrict that pg_dump writes last, so it was cut short. Get it again; or, if that was meant, delete line %s."
                  .formatted(openRestrict.get().line()));
    }
  }

  private void take(ScriptStatement statement, ScriptFile file) {
    lastQuery = Optional.of(statement);
    loader.take(statement, file, rows -> copyFromScript(statement.place(), file, rows));
  }

  private static void copyFromScript(SourceLine copy, ScriptFile file, OutputStream rows)
      throws IOException {
    if (!file.copyUpToMark(rows)) {
      throw copy.error(
          "the rows of this COPY go on to the end of the file. End them with a line of \\. alone, or see whether the file was cut short.");
    }
  }

  private void runCommand(PsqlCommand command, Splitter splitter, ScriptFile file)
      throws SQLException {
    String name = command.name();
    if (name.equals("!") || (name.matches("gx?|o|out|w|write") && command.rest().startsWith("|"))) {
      throw command.runsAShell();
    }
    if (name.equalsIgnoreCase("copy")) {
      copy(command, file);
      return;
    }
    List<String> arguments = command.arguments(variables);
    String first = arguments.isEmpty() ? "" : arguments.get(0);
    switch (name) {
      case "c", "connect" -> loader.reconnect(command.place(), arguments);
      case "i", "include", "ir", "include_relative" -> include(command, first, file);
      case "set" -> set(command, first, String.join("", arguments.stream().skip(1).toList()));
      case "unset" -> variables.unset(first);
      case "encoding" -> arguments.forEach(file::useEncoding);
      case "g", "gx" -> take(query(command, splitter), file);
      case "gexec" -> {
        for (String text :
            loader.result(query(command, splitter)).map(Reply::values).orElse(List.of())) {
          takeAll(text, command, file, rows -> copyFromScript(command.place(), file, rows));
        }
      }
      case "gset" -> store(command, splitter, first);
      default -> passOver(command);
    }
  }

  /** As in psql, a NULL unsets its variable, and after a semicolon the last query runs again. */
  private void store(PsqlCommand command, Splitter splitter, String prefix) {
    lastQuery = splitter.pending().or(() -> lastQuery);
    Reply result =
        loader
            .result(
                lastQuery.orElseThrow(
                    () -> command.error("follows no query. Write one before it.")))
            .orElseThrow(
                () ->
                    command.error(
                        "follows a statement that planfacts does not run. Take both out."));
    if (!result.columns().isEmpty() && result.rows().size() != 1) {
      throw command.error(
          "needs one row, and its query gave %s. Correct the query."
              .formatted(Text.grouped(result.rows().size())));
    }
    for (int at = 0; at < result.columns().size(); at++) {
      String name = prefix + result.columns().get(at);
      if (!name.matches("[\\w\\P{ASCII}]+")) {
        throw command.error(
            "cannot make a variable of the column '%s'. Name it with AS.".formatted(name));
      }
      Optional.ofNullable(result.rows().get(0).get(at))
          .ifPresentOrElse(value -> set(command, name, value), () -> variables.unset(name));
    }
  }

  private static ScriptStatement query(PsqlCommand command, Splitter splitter) {
    return splitter
        .pending()
        .orElseThrow(() -> command.error("follows no query. Take the semicolon before it away."));
  }

  private void passOver(PsqlCommand command) {
    if (!command.name().matches(IGNORED_COMMANDS)) {
      throw command.error(
          "is no command that planfacts carries out. Take it out; or run the script with psql, and load a pg_dump of the result.");
    }
    if (command.name().endsWith("restrict")) {
      openRestrict =
          Optional.of(command.place()).filter(location -> command.name().equals("restrict"));
    }
    notices.ignored("\\" + command.name().replace("unrestrict", "restrict"), command.place());
  }

  private void include(PsqlCommand command, String name, ScriptFile file) throws SQLException {
    if (++depth > MAX_INCLUDE_DEPTH) {
      throw command.error(
          "is nested over " + MAX_INCLUDE_DEPTH + " deep. Does a file include itself?");
    }
    try (ScriptFile included = file.open(find(command, name))) {
      read(included);
    }
    depth--;
  }

  private void copy(PsqlCommand command, ScriptFile file) {
    ClientCopy copy = ClientCopy.of(command);
    if (!copy.reads()) {
      skippedOutputFiles.add(copy.file());
      notices.ignored(ScriptLimits.OUTPUT, command.place());
    } else if (copy.file().equalsIgnoreCase("stdin")) {
      takeAll(copy.statement(), command, file, rows -> copyFromScript(command.place(), file, rows));
    } else if (skippedOutputFiles.contains(copy.file())) {
      throw command.error(
          "reads a file that the script writes, and planfacts writes none. Use INSERT ... SELECT.");
    } else {
      try (ScriptFile rows = file.open(find(command, copy.file()))) {
        takeAll(copy.statement(), command, rows, rows::copyAll);
      }
    }
  }

  private void set(PsqlCommand command, String name, String value) {
    if (name.equals("AUTOCOMMIT") && value.matches("(?i)off?|0|f\\w*|no?")) {
      throw command.error("cannot turn AUTOCOMMIT off. Write BEGIN instead.");
    }
    variables.set(name, value);
  }

  /** Passes the statements that a backslash command generated to the loader. */
  private void takeAll(
      String text, PsqlCommand origin, ScriptFile file, IOConsumer<OutputStream> rows) {
    Splitter splitter =
        new Splitter(Lines.of(text, origin.place()), loader::hasStandardStrings, new Variables());
    for (Optional<Splitter.Part> next = splitter.next(); next.isPresent(); next = splitter.next()) {
      if (!(next.get() instanceof ScriptStatement statement)) {
        throw origin.error("has a backslash outside quotes. Take it out.");
      }
      loader.take(statement, file, rows);
    }
  }

  /**
   * Looks for a file beside the script and then, except for {@code \ir}, in the working directory.
   * psql uses the working directory, but people run psql from the script's folder, and Maven runs
   * elsewhere.
   */
  private static Path find(PsqlCommand command, String name) {
    try {
      Path beside = command.place().file().resolveSibling(name);
      boolean onlyBeside = command.name().matches("ir|include_relative");
      Path found = onlyBeside || Files.isRegularFile(beside) ? beside : Path.of(name);
      if (Files.isRegularFile(found)) {
        return found;
      }
      throw command.error("names " + beside + ", which is no file. Correct the path.");
    } catch (InvalidPathException e) {
      throw command.error("names no file: " + e.getMessage());
    }
  }
}
