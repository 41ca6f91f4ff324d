package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.support.ChildJvm;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class LargeScriptCheck {
  public static void main(String[] arguments) throws SQLException {
    try (PostgresServer server = ServerSpec.embedded("18").start();
        Database database = server.createDatabase(Dataset.empty());
        PgSession db = PgSession.open(database.dataSource())) {
      Dataset.scripts(Path.of(arguments[0])).seed(database.dataSource());
      System.out.println("loaded " + db.number("SELECT sum(length(v)) FROM t"));
      System.out.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
    }
  }

  /** Most is rows of a COPY; the rest is INSERTs, and one that is nearly as long as any may be. */
  @Test
  void aGigabyteLoadsIn256MegabytesOfHeap(@TempDir Path folder) throws Exception {
    Path dump = folder.resolve("dump.sql");
    String value = "x".repeat(4_000);
    try (Writer out = Files.newBufferedWriter(dump)) {
      out.write("CREATE UNLOGGED TABLE t (v text);\nCOPY t FROM stdin;\n");
      for (int row = 0; row < 204_100; row++) {
        out.write(value + "\n");
      }
      out.write("\\.\n");
      for (int statement = 0; statement < 650; statement++) {
        out.write(
            "INSERT INTO t VALUES " + ("('" + value + "'),\n").repeat(99) + "('" + value + "');\n");
      }
      out.write("INSERT INTO t VALUES " + ("('" + value + "'),").repeat(3_900) + "('€');\n");
    }
    assertThat(Files.size(dump)).isGreaterThan(1L << 30);

    try (ChildJvm load =
        ChildJvm.start(
            Map.of("_JAVA_OPTIONS", "-Xmx256m"), LargeScriptCheck.class, dump.toString())) {
      assertThat(load.awaitExit()).as(load::output).isZero();
      assertThat(load.awaitLine("loaded ")).isEqualTo(String.valueOf(273_000L * 4_000 + 1));
      assertThat(Integer.parseInt(load.awaitLine("heap "))).isLessThanOrEqualTo(256);
    }
  }
}
