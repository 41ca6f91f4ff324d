package io.github.planfacts.report.run;

import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Lets threads work side by side, but time alone. While one of them takes samples, the others wait
 * between two statements. A thread that has not joined is never held up, and only the stories join.
 */
public final class TimingGate {
  private TimingGate() {}

  public static void join() {
    lock().readLock().lock();
  }

  public static void leave() {
    endTiming();
    lock().readLock().unlock();
  }

  /** Waits until the others have paused. They stay so until {@link #endTiming}. */
  public static void beginTiming() {
    if (sharesTheMachine()) {
      lock().readLock().unlock();
      lock().writeLock().lock();
      join();
    }
  }

  public static void endTiming() {
    if (lock().isWriteLockedByCurrentThread()) {
      lock().writeLock().unlock();
    }
  }

  /** If another thread waits to time something, this lets it, and returns when it is done. */
  public static void giveWay() {
    if (lock().hasQueuedThreads() && sharesTheMachine()) {
      leave();
      join();
    }
  }

  private static boolean sharesTheMachine() {
    return lock().getReadHoldCount() > 0 && !lock().isWriteLockedByCurrentThread();
  }

  private static ReentrantReadWriteLock lock() {
    return JvmState.TIMING_GATE;
  }
}
