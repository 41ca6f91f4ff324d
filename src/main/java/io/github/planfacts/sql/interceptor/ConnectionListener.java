package io.github.planfacts.sql.interceptor;

import org.jspecify.annotations.Nullable;

/** Hears what is sent on a connection, and on each other one that is reached from it. */
public interface ConnectionListener {
  /** How closely a connection is followed. */
  enum Attention {
    /** What the connection returns stays as it is. */
    NONE,
    /** Binds and batches are kept, for a statement that is executed later. */
    IDLE,
    LISTENING
  }

  Attention attention();

  /** Begins an empty batch. */
  Batch newBatch();

  /**
   * Whether to follow the connection or statement that is being unwrapped to this type. One that is
   * unwrapped to a class cannot be followed, whatever the answer.
   */
  boolean followsUnwrapped(Class<?> type);

  /** Tells of a method of the connection that has returned, with its first argument. */
  default void called(String method, @Nullable Object argument, @Nullable Object result) {}

  /** Closes or aborts the connection, by making the call. */
  default @Nullable Object close(DriverCall closing) throws Throwable {
    return closing.run();
  }
}
