package io.github.planfacts.report.run;

import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Fact;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A false claim whose error may never reach its test.
 *
 * @param verdict broken, or inconclusive if the claim may be another test's
 * @param reason a sentence that says why the error did not end the test
 * @param received tells whether the error has reached a test after all
 * @param error gives what ends the test instead; it is empty if claims are only reported
 */
public record UnraisedClaim(
    Fact fact,
    Verdict verdict,
    String reason,
    BooleanSupplier received,
    Supplier<Optional<Throwable>> error) {}
