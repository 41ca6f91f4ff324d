package io.github.planfacts.sql;

import io.github.planfacts.base.text.Text;

/** The instructions that the executor spent on a statement, from {@link PgSession#instructions}. */
public final class Instructions {
  private final long first;
  private final long warm;

  Instructions(long first, long warm) {
    this.first = first;
    this.warm = warm;
  }

  /**
   * Those of the first execution, which also reads its pages into empty buffers and checksums them.
   */
  public long first() {
    return first;
  }

  /** Those of the second execution. */
  public long warm() {
    return warm;
  }

  @Override
  public String toString() {
    return Text.grouped(warm) + " warm, " + Text.grouped(first) + " at first";
  }
}
