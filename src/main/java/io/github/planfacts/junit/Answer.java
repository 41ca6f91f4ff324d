package io.github.planfacts.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The sentence that answers a test's title. It opens the test's page if no claim is broken or
 * inconclusive.
 *
 * <pre>
 * &#64;Answer("{no index: buffers} without the index, against {b-tree: buffers} with it.")
 * </pre>
 *
 * <p>A name in braces is replaced by what was last measured under it, with its unit. It names a
 * fact, as in {@code facts.csv}, or a figure of a named plan: its {@code scan}, {@code rows},
 * {@code buffers}, {@code heap fetches}, {@code rows removed}, {@code temp blocks}, {@code
 * estimated rows} or {@code cost}.
 *
 * <p>If the test runs to its end and has not measured a name, that is a set-up error. It is none on
 * another major version, at another scale, after {@link Story#anotherExperiment}, or if a part of
 * the test was skipped. The page then has no answer.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Answer {
  /** Plain text, in which every brace belongs to a name. */
  String value();
}
