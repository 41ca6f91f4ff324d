package io.github.planfacts.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A figure from the story's source, to show beside the measured one. It asserts nothing. If the
 * test runs to its end and records no fact of this name, that is a set-up error. If the test ends
 * early, the figure is listed as skipped.
 */
@Documented
@Repeatable(Published.Figures.class)
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Published {
  /** The fact's name, as in {@code facts.csv}: {@code after VACUUM: buffers}. */
  String fact();

  /** A plain number in the fact's unit, or a short text. */
  String value();

  /** Lets the annotation be repeated. */
  @Documented
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  @interface Figures {
    /** The figures. */
    Published[] value();
  }
}
