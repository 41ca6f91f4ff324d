package io.github.planfacts.cli;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.report.evidence.Machine;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.commons.lang3.function.Failable;

/** Gets the JVM ready for its first connection on an idle core, while initdb runs. */
final class WarmUp {
  private static final int SCRAM_ITERATIONS = 4_096;
  private static final List<String> DRIVER =
      List.of(
          "ds.PGSimpleDataSource",
          "jdbc.PgConnection",
          "jdbc.PgPreparedStatement",
          "jdbc.PgResultSet",
          "jdbc.PgDatabaseMetaData",
          "jdbc.TypeInfoCache",
          "jdbc.TimestampUtils",
          "core.Parser",
          "core.v3.ConnectionFactoryImpl",
          "core.v3.QueryExecutorImpl");

  private WarmUp() {}

  /** Whatever fails here fails again where it is needed, and is told there. */
  static void begin() {
    CompletableFuture<?> unused = CompletableFuture.runAsync(() -> Failable.run(WarmUp::run));
  }

  private static void run() throws GeneralSecurityException, ClassNotFoundException {
    Machine.describe();
    Csv.row("");
    for (String name : DRIVER) {
      Class.forName("org.postgresql." + name);
    }
    SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
        .generateSecret(new PBEKeySpec(new char[1], new byte[1], SCRAM_ITERATIONS, 256));
  }
}
