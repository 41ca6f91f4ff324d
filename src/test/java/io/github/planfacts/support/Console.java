package io.github.planfacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What a call prints. */
public final class Console {
  private Console() {}

  public static String during(Runnable call) {
    PrintStream before = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      call.run();
    } finally {
      System.setOut(before);
    }
    return printed.toString(UTF_8);
  }
}
