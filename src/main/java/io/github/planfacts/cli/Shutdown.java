package io.github.planfacts.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.report.run.Progress;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.function.Failable;

/**
 * Lets Ctrl-C end a command in order. Each running server stops itself when the JVM exits. This
 * gives those that are still starting the time to do so too, and keeps quiet about the stories that
 * lose their server.
 */
final class Shutdown {
  private static final int PATIENCE_SECONDS = 5;

  private final CountDownLatch commandEnded = new CountDownLatch(1);
  private volatile boolean hasBegun;

  Shutdown() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::awaitCommand, "planfacts-shutdown"));
  }

  boolean hasBegun() {
    return hasBegun;
  }

  void exit(int code) {
    commandEnded.countDown();
    if (!hasBegun) {
      System.exit(code);
    }
  }

  private void awaitCommand() {
    if (commandEnded.getCount() > 0) {
      hasBegun = true;
      Progress.say("Interrupted. Stopping the servers.");
      PrintStream silence = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
      System.setOut(silence);
      System.setErr(silence);
      Failable.run(() -> commandEnded.await(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }
  }
}
