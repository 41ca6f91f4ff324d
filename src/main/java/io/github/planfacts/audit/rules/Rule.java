package io.github.planfacts.audit.rules;

import java.util.Optional;

/** Knows one cause. */
interface Rule {
  Optional<Diagnosis> diagnose(Suspect suspect);
}
