package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import java.util.Optional;

/** PostgreSQL writes a new version of every row that an UPDATE finds, whether or not it differs. */
final class NoOpUpdateRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste.loss() instanceof Waste.SameValues same
        ? Optional.of(
            Diagnosis.toRewrite(
                    Cause.NO_OP_UPDATE,
                    Text.grouped(Math.rint(same.rows()))
                        + " rows are written with the values that they already hold",
                    "Add a condition that passes over those rows. They then fire no trigger, and are not counted or returned")
                .showing(same.guard()))
        : Optional.empty();
  }
}
