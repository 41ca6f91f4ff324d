package io.github.planfacts.suite.recording;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which test a thread works for. */
public final class RunningTests {
  private final Map<Thread, Test> byThread = new ConcurrentHashMap<>();
  private volatile Test between = new Test("");

  /** One execution of a test. Another of the same name is not equal to it. */
  static final class Test {
    private final String name;

    private Test(String name) {
      this.name = name;
    }

    String name() {
      return name;
    }
  }

  public void begin(String name) {
    byThread.put(Thread.currentThread(), new Test(name));
  }

  public void end() {
    byThread.remove(Thread.currentThread());
    between = new Test("");
  }

  /** Another thread's work counts for a test only if no other test is running. */
  Test current() {
    Test own = byThread.get(Thread.currentThread());
    if (own != null) {
      return own;
    }
    List<Test> running = List.copyOf(byThread.values());
    return running.size() == 1 ? running.get(0) : between;
  }
}
