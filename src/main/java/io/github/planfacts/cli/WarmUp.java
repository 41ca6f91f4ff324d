package io.github.planfacts.cli;

import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.jdbc.PgDriver;
import io.github.planfacts.base.text.Csv;
import io.github.planfacts.report.evidence.Machine;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.function.FailableRunnable;

/** Gets the JVM ready on an idle core. For one small story, its start is half the time. */
final class WarmUp {
  private static final int HASHES_UNTIL_COMPILED = 40_000;
  private static final Pattern NEEDED =
      Pattern.compile(
          "(org/postgresql/(core/v3|jdbc|shaded/.*)|io/github/planfacts/(story/(claims|measuring)|server/script|plan(/json|/nodes|/text)?)|com/fasterxml/jackson/core(/json)?)/[\\w$]+\\.class");

  private WarmUp() {}

  /** For the time in which the command and the stories are read. */
  static void forStarting() {
    inBackground(
        () -> {
          Machine.describe();
          Csv.row("");
          PgDriver.require();
        });
  }

  /** For the time in which initdb runs. */
  static void forRunning() {
    inBackground(
        () -> {
          hashPasswords();
          linkClasses();
        });
  }

  /** Whatever fails here fails again where it is needed, and is told there. */
  private static void inBackground(FailableRunnable<Exception> work) {
    CompletableFuture<?> unused = CompletableFuture.runAsync(() -> Failable.run(work));
  }

  private static void hashPasswords() throws GeneralSecurityException {
    SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
        .generateSecret(new PBEKeySpec(new char[] {'a'}, new byte[1], HASHES_UNTIL_COMPILED, 256));
  }

  private static void linkClasses() throws ClassNotFoundException, IOException {
    try (JarFile jar = new JarFile(Environment.standard("java.class.path"))) {
      for (String file :
          jar.stream().map(ZipEntry::getName).filter(NEEDED.asMatchPredicate()).toList()) {
        // This links the class. To initialize it here could deadlock with the thread that needs it.
        Constructor<?>[] unused =
            Class.forName(
                    file.replace(".class", "").replace('/', '.'),
                    false,
                    WarmUp.class.getClassLoader())
                .getDeclaredConstructors();
      }
    }
  }
}
