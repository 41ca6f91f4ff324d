package io.github.planfacts.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Makes a test of each story in a folder of SQL files, on each server that the story names. The
 * method stays empty. {@code -Dplanfacts.story=skip-scan} picks the files whose paths have that
 * text.
 *
 * <pre>
 * class StoriesTest {
 *   &#64;SqlStories
 *   void stories() {}
 * }
 * </pre>
 *
 * <p>A file without directives is no story if another file includes it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@TestTemplate
@ExtendWith(SqlStoriesExtension.class)
public @interface SqlStories {
  /** A folder, which is searched with all that is below it, or one file. */
  String value() default "src/test/stories";
}
