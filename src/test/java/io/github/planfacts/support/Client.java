package io.github.planfacts.support;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.opentest4j.TestAbortedException;
import org.postgresql.ds.PGSimpleDataSource;

/** One of PostgreSQL's client programs, which the embedded binaries lack. */
public record Client(Path program) {
  /** The first on the PATH that is new enough. Without one, the running test is skipped. */
  public static Client require(String name, String serverVersion) {
    int least = major(serverVersion);
    return find(name, least)
        .orElseThrow(
            () ->
                new TestAbortedException(
                    "This needs %s %s or later on the PATH. Install PostgreSQL's client programs, such as conda-forge's postgresql."
                        .formatted(name, least)));
  }

  private static Optional<Client> find(String name, int least) {
    return Arrays.stream(Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .filter(program -> major(Shell.run(program.toString(), "--version")) >= least)
        .map(Client::new)
        .findFirst();
  }

  private static int major(String version) {
    return Integer.parseInt(version.replaceFirst("(?s)\\D*(\\d+).*", "$1"));
  }

  /** Its output, which must be a success's. */
  public String run(DataSource database, String... arguments) {
    PGSimpleDataSource source = (PGSimpleDataSource) database;
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("PG"));
    environment.put("PGHOST", source.getServerNames()[0]);
    environment.put("PGPORT", String.valueOf(source.getPortNumbers()[0]));
    environment.put("PGUSER", source.getUser());
    environment.put("PGPASSWORD", source.getPassword());
    environment.put("PGDATABASE", source.getDatabaseName());
    environment.put("PGCLIENTENCODING", "UTF8");
    return Shell.run(builder);
  }
}
