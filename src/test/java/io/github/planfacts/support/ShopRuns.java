package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.postgresql.ds.PGSimpleDataSource;
import shop.app.Shop;

/** Runs the suites of the package {@code shop} as a user's build would, in a JVM of their own. */
public final class ShopRuns implements AutoCloseable {
  private static final Path SOURCE = Path.of("src/test/java/shop/app/Shop.java");

  private final Database database = TestServer.get().createDatabase(Dataset.empty());
  private final Path folder;

  public record Run(int exit, String output, List<CSVRecord> rows) {
    public List<String> findings() {
      return rows.stream()
          .map(row -> row.get("cause") + " " + row.get("table") + " " + row.get("status"))
          .toList();
    }
  }

  /** The application's classes get a folder of their own, as they have in a build. */
  public ShopRuns(Path folder) throws Exception {
    this.folder = folder;
    Path compiled = Path.of(Shop.class.getResource("Shop.class").toURI());
    Files.copy(
        compiled,
        Files.createDirectories(folder.resolve("classes/shop/app")).resolve("Shop.class"));
    execute(
        """
        CREATE TABLE customers (id int PRIMARY KEY, email text, name text COLLATE "C");
        CREATE TABLE orders (id int PRIMARY KEY, note text);
        INSERT INTO customers SELECT g, 'c' || g || '@example.org', 'Name ' || g FROM generate_series(1, 10) g;
        INSERT INTO orders SELECT g, 'note ' || g FROM generate_series(1, 10) g
        """);
  }

  public void execute(String sql) {
    try (PgSession db = PgSession.open(database.dataSource())) {
      db.execute(sql);
    }
  }

  public long number(String sql) {
    try (PgSession db = PgSession.open(database.dataSource())) {
      return db.number(sql);
    }
  }

  /** Such as {@code Shop.java:17}, for the line that ends with this comment. */
  public static String lineOf(String mark) throws IOException {
    List<String> lines = Files.readAllLines(SOURCE);
    return "Shop.java:"
        + (lines.stream().takeWhile(line -> !line.endsWith("// " + mark)).count() + 1);
  }

  public Path file(String name) {
    return folder.resolve(name.equals("accepted.txt") ? name : "results/" + name);
  }

  /** Makes these suites all that there is, as the audit sees it. */
  public void keepOnly(String... suites) throws Exception {
    Path from = Path.of(Shop.class.getResource("/shop/suites").toURI());
    Path to = Files.createDirectories(folder.resolve("test-classes/shop/suites"));
    for (String suite : Stream.concat(Stream.of("OnShopUrl"), Stream.of(suites)).toList()) {
      Files.copy(from.resolve(suite + ".class"), to.resolve(suite + ".class"));
    }
  }

  public Run run(String mode, String... suites) throws Exception {
    return run(Map.of("planfacts.audit", mode), suites);
  }

  public Run run(Map<String, String> more, String... suites) throws Exception {
    PGSimpleDataSource source = (PGSimpleDataSource) database.dataSource();
    Map<String, String> settings = new HashMap<>(more);
    settings.put("SHOP_URL", urlOf(source));
    settings.put("planfacts.results", folder.resolve("results").toString());
    settings.put("planfacts.baselineDir", folder.toString());
    String classPath =
        String.join(
            File.pathSeparator,
            folder.resolve("classes").toString(),
            folder.resolve("test-classes").toString(),
            System.getProperty("java.class.path"));
    String[] classes = Stream.of(suites).map(name -> "shop.suites." + name).toArray(String[]::new);
    try (ChildJvm jvm = ChildJvm.start(classPath, settings, RunTests.class, classes)) {
      int exit = jvm.awaitExit(Duration.ofMinutes(10));
      assertThat(jvm.output()).doesNotContain(source.getPassword());
      return new Run(exit, jvm.output(), rows());
    }
  }

  public static String urlOf(PGSimpleDataSource source) {
    return "jdbc:postgresql://%s:%s/%s?user=%s&password=%s"
        .formatted(
            source.getServerNames()[0],
            source.getPortNumbers()[0],
            source.getDatabaseName(),
            source.getUser(),
            source.getPassword());
  }

  private List<CSVRecord> rows() throws IOException {
    if (!Files.exists(file("audit.csv"))) {
      return List.of();
    }
    CSVFormat withHeader = CSVFormat.DEFAULT.builder().setHeader().get();
    return CSVParser.parse(Files.readString(file("audit.csv")), withHeader).getRecords();
  }

  @Override
  public void close() {
    database.close();
  }
}
