package io.github.planfacts.internal.evidence;

import java.util.List;

/**
 * A finished test, as the files and the report show it.
 *
 * @param story the test's class, after those that it is nested in: {@code ScanMethodsIT.Crossover}
 * @param subject the display name of its outermost class
 * @param claim what the story says; may be empty
 * @param source who published it; may be empty
 * @param outcome the test's own name and verdict
 */
public record TestRecord(
    String story,
    String subject,
    String claim,
    String source,
    String server,
    Fact outcome,
    List<Fact> facts,
    List<String> notes) {}
