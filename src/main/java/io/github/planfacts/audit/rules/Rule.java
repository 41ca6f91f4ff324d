package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import java.util.Optional;

/**
 * Knows one cause: how to tell it, its words and its fix. A rule overrides the first method if a
 * scan's conditions are enough to tell, and otherwise the second.
 */
interface Rule {
  /** A failed assertion asks this, since it has weighed nothing. */
  default Optional<Diagnosis> diagnose(TableScan scan) {
    return Optional.empty();
  }

  default Optional<Diagnosis> diagnose(Waste waste) {
    return diagnose(waste.scan());
  }
}
