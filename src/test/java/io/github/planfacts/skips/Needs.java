package io.github.planfacts.skips;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * What it takes to run a story, so that its skip can give the command. The nearest one counts. On a
 * class it goes below {@code @PlanTest}, which records the skip.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(SkipAdvice.class)
public @interface Needs {
  String FULL_SCALE = "planfacts.scale=full";

  /** The free disk that the command needs. */
  int gigabytes();

  /** Each as {@code name=value}. A story that runs by default has none. */
  String[] settings() default {};

  /** A shell command that has to come first. */
  String first() default "";

  /** What to know before running the command. */
  String remark() default "";
}
