package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Eventually;
import io.github.planfacts.support.Shell;
import io.github.planfacts.support.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Kills the JVM or the server in the middle of a plan at a size. */
@EnabledOnOs(OS.LINUX)
class KilledTrialCheck {
  private static final String FILES =
      "SELECT count(*) FROM pg_ls_dir('global') AS name WHERE name ~ '^(planfacts|4[0-9]{9})'";

  /** Holds a trial open until it is killed. */
  static final class HoldTrial {
    private HoldTrial() {}

    public static void main(String[] args) throws SQLException {
      try (Connection connection =
          DriverManager.getConnection(args[0], args[1], System.getenv("PGPASSWORD"))) {
        Trial.ofPlan(
            connection,
            Sql.of("SELECT * FROM t WHERE id = 5").at(Sizes.assumed()).afterGrowth("t", 100),
            trial -> {
              System.out.println("backend " + Jdbc.text(connection, "SELECT pg_backend_pid()"));
              return Uncheck.get(() -> System.in.read());
            });
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"the JVM", "the server", "the server and its shell"})
  void everyRowIsThereAndNoFileIsLeft(String victim) {
    try (PostgresServer server = ServerSpec.embedded(TestServer.VERSION).start();
        Database database = server.createDatabase(TestServer.ITEMS)) {
      PGSimpleDataSource source = (PGSimpleDataSource) database.dataSource();
      String url =
          "jdbc:postgresql://127.0.0.1:%s/%s"
              .formatted(source.getPortNumbers()[0], database.name());
      try (ChildJvm build =
          ChildJvm.start(
              Map.of("PGPASSWORD", source.getPassword()), HoldTrial.class, url, source.getUser())) {
        long backend = Long.parseLong(build.awaitLine("backend "));
        assertThat(number(database, FILES)).isGreaterThan(5);
        if (victim.endsWith("shell")) {
          Shell.run(
              "sh",
              "-c",
              "kill -KILL -" + backend); // The backend leads a group that has its watcher.
        } else {
          Shell.signal("KILL", victim.equals("the JVM") ? build.pid() : backend);
        }
      }
      if (victim.endsWith("shell")) {
        Eventually.holds(() -> number(database, FILES) > 5);
        try (PgSession db = PgSession.open(database.dataSource())) {
          db.explain(Sql.of("TABLE t").at(Sizes.assumed()));
        }
      }

      Eventually.holds(() -> number(database, FILES) == 0);
      assertThat(number(database, "SELECT count(*) FROM t WHERE id > 0")).isEqualTo(20_000);
      assertThat(number(database, "SELECT reltuples::int FROM pg_class WHERE relname = 't'"))
          .isEqualTo(20_000);
    }
  }

  /** It is -1 while the server recovers. */
  private static long number(Database database, String query) {
    try (PgSession db = PgSession.open(database.dataSource())) {
      return db.number(query);
    } catch (SetupException recovering) {
      return -1;
    }
  }
}
