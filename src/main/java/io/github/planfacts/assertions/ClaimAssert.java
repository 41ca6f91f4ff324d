package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import org.jspecify.annotations.Nullable;

/**
 * An assertion that hands a check's judgement to the running test. It does not extend AssertJ's,
 * since a user's build may have any version of that, or none.
 */
abstract class ClaimAssert<S extends ClaimAssert<S, A>, A> {
  final A actual;
  final S myself;
  private String prefix = "";

  ClaimAssert(@Nullable A actual, Class<S> selfType) {
    if (actual == null) {
      throw new SetupException("There is nothing to judge, since the assertion was given null.");
    }
    this.actual = actual;
    this.myself = selfType.cast(this);
  }

  /**
   * Puts a description before the message of each later assertion that fails. With arguments, the
   * description is a format, as for {@link String#format}.
   *
   * <pre>{@code
   * assertThat(plan).as("page %s", 3).hasNoSort(); // fails with "[page 3] ..."
   * }</pre>
   */
  @SuppressWarnings("AnnotateFormatMethod") // Without arguments it may hold any percent sign.
  public S as(String description, @Nullable Object... arguments) {
    prefix = "[" + (arguments.length == 0 ? description : description.formatted(arguments)) + "] ";
    return myself;
  }

  final S conclude(Judgement judgement) {
    if (judgement.verdict() == Verdict.REPORTED) {
      throw new SetupException(
          "'"
              + judgement.fact().name()
              + "' was only reported, so it has no verdict. Measure it as a claim.");
    }
    Enforcement.enforce(
        CurrentTest.context(), judgement, message -> new AssertionError(prefix + message));
    return myself;
  }

  /** Always throws, since a call that was meant as {@code isEqualTo} would assert nothing. */
  @Override
  public boolean equals(@Nullable Object other) {
    throw new SetupException("equals asserts nothing. Call an assertion, such as isEqualTo.");
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
