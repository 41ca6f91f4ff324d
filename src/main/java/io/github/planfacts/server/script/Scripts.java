package io.github.planfacts.server.script;

import io.github.planfacts.SetupException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Reads a file that a user brought, and runs none of it. */
public final class Scripts {
  private Scripts() {}

  /** Gives each line, until the reader returns false. */
  public static void forEachLine(Path path, BiPredicate<String, SourceLine> reader) {
    try (ScriptFile file = new ScriptFile(path)) {
      Optional<String> line = file.next();
      while (line.isPresent() && reader.test(line.get(), file.place())) {
        line = file.next();
      }
    }
  }

  /** The CREATE DATABASE with which a dump starts, after its settings, if it has one. */
  public static Optional<ScriptStatement> createDatabase(Path path) {
    try (ScriptFile file = new ScriptFile(path)) {
      Splitter splitter = new Splitter(file, () -> true, new Variables());
      return Stream.generate(splitter::next)
          .takeWhile(Optional::isPresent)
          .flatMap(Optional::stream)
          .filter(ScriptStatement.class::isInstance)
          .map(ScriptStatement.class::cast)
          .filter(next -> next.setting().isEmpty() && !next.outline().startsWith("DROP DATABASE "))
          .findFirst()
          .filter(first -> first.outline().startsWith("CREATE DATABASE "));
    } catch (SetupException toldWhenItIsLoaded) {
      return Optional.empty();
    }
  }

  /** Gives every comment, statement and command, in all the branches of a script. */
  public static void scan(
      Path path,
      Consumer<ScriptComment> comments,
      Consumer<ScriptStatement> reader,
      Consumer<PsqlCommand> commands) {
    try (ScriptFile file = new ScriptFile(path)) {
      Splitter splitter = new Splitter(file, () -> true, new Variables()).telling(comments);
      for (Optional<Splitter.Part> next = splitter.next();
          next.isPresent();
          next = splitter.next()) {
        if (next.get() instanceof ScriptStatement statement) {
          give(statement, file, reader);
        } else if (next.get() instanceof PsqlCommand command) {
          commands.accept(command);
          if (command.name().matches("g(x|set|exec)?")) {
            splitter.pending().ifPresent(statement -> give(statement, file, reader));
          } else if (command.name().equals("encoding") && !command.rest().isEmpty()) {
            file.useEncoding(command.arguments(new Variables()).get(0));
          } else if (command.name().equalsIgnoreCase("copy")
              && ClientCopy.of(command).file().equalsIgnoreCase("stdin")) {
            skipRows(file);
          }
        }
      }
    }
  }

  private static void give(
      ScriptStatement statement, ScriptFile file, Consumer<ScriptStatement> reader) {
    if (statement.isFollowedByRows()) {
      skipRows(file);
    } else if (statement.setting().filter("client_encoding"::equals).isPresent()) {
      file.useEncoding(ScriptStatement.unquoted(statement.last()));
    } else {
      reader.accept(statement);
    }
  }

  private static void skipRows(ScriptFile file) {
    Uncheck.get(() -> file.copyUpToMark(OutputStream.nullOutputStream()));
  }

  /** Gives each statement of a dump. Its rows and psql's commands are passed over. */
  public static void forEachStatement(Path path, Consumer<ScriptStatement> reader) {
    scan(path, comment -> {}, reader, command -> {});
  }
}
