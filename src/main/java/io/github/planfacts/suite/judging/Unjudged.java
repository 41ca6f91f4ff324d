package io.github.planfacts.suite.judging;

import io.github.planfacts.suite.recording.RecordedStatement;
import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.SuiteRecorder;
import io.github.planfacts.suite.recording.Usage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement, without its values, that could not be judged, or not all of its work. It fails a
 * check until it is accepted.
 *
 * @param acceptance why it was accepted, or null if it is new
 */
public record Unjudged(
    Entry entry, String statement, String reason, Usage usage, @Nullable String acceptance) {
  static final String CAUSE = "not-judged";

  static Unjudged of(RecordedStatement statement, String reason) {
    return new Unjudged(
        new Entry(CAUSE, "", Outline.withoutValues(statement.text()), ""),
        StatementText.shown(statement.text()),
        reason,
        statement.usage(),
        null);
  }

  static Unjudged of(SuiteRecorder.Unseen unseen, Site site) {
    return new Unjudged(
        new Entry(CAUSE, "", unseen.what(), unseen.method()),
        unseen.what(),
        unseen.reason(),
        new Usage(0, List.of(new Usage.Origin(site, "")), List.of()),
        null);
  }

  /** Why it was accepted, which may be an empty string. It is empty if it is new. */
  public Optional<String> accepted() {
    return Optional.ofNullable(acceptance);
  }

  Unjudged plus(Unjudged other) {
    return new Unjudged(entry, statement, reason, usage.plus(other.usage), acceptance);
  }

  Unjudged in(Accepted accepted) {
    return new Unjudged(entry, statement, reason, usage, accepted.entries().get(entry));
  }
}
