package io.github.planfacts.internal.suite;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * What one JVM found.
 *
 * @param judged a hash of each statement that was judged
 * @param executions those of the application
 * @param others those of migrations, fixtures and the tests' own code
 * @param faults a sentence for each failure of the audit itself, which nobody can accept
 */
record Part(
    List<Observation> observations,
    List<Unjudged> unjudged,
    Set<String> judged,
    long executions,
    long others,
    Set<String> faults,
    TestsRun tests)
    implements Serializable {}
