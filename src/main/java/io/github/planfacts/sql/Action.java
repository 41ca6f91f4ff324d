package io.github.planfacts.sql;

/** Any code whose work or time is to be measured. */
@FunctionalInterface
public interface Action {
  /** A checked exception from here becomes a {@code SetupException}. */
  void run() throws Exception;
}
