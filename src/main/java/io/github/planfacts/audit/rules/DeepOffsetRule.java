package io.github.planfacts.audit.rules;

import io.github.planfacts.base.text.Text;
import java.util.Optional;

/** An OFFSET makes the server read every row before the page. */
final class DeepOffsetRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    return suspect
        .find(Circumstance.Offset.class)
        .map(
            offset ->
                Diagnosis.toRewrite(
                    Cause.DEEP_OFFSET,
                    "the %s rows before the page are read, and thrown away"
                        .formatted(Text.grouped(offset.skipped())),
                    "Keep %s of the last row of each page, and ask for the rows after that in place of an offset. That needs an index in the same order"
                        .formatted(
                            offset.keys().isEmpty()
                                ? "the ORDER BY's values"
                                : "(" + String.join(", ", offset.keys()) + ")")));
  }
}
