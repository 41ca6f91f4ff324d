package io.github.planfacts.sql;

import io.github.planfacts.base.text.Text;

/**
 * The instructions that the executor spent on a statement, from {@link PgSession#instructions}.
 *
 * @param first those of the first execution, which also reads its pages into empty buffers and
 *     checksums them
 * @param warm those of the second execution
 */
public record Instructions(long first, long warm) {
  @Override
  public String toString() {
    return Text.grouped(warm) + " warm, " + Text.grouped(first) + " at first";
  }
}
