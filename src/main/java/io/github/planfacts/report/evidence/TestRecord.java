package io.github.planfacts.report.evidence;

import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.StoryAnswer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * A finished test, as the files and the report show it.
 *
 * @param story the test's class name, preceded by its enclosing classes: {@code
 *     ScanMethodsIT.Crossover}; or the path of its SQL file
 * @param subject the display name of its outermost class
 * @param claim what the story says; may be empty
 * @param source who published the claim; may be empty
 * @param settings the settings that change what is measured or how it is judged; may be empty
 * @param outcome the test's own name and verdict
 * @param answer what its page opens with after the verdict, and the plans that it mentions
 */
public record TestRecord(
    String story,
    String subject,
    String claim,
    String source,
    String server,
    String settings,
    Fact outcome,
    List<Fact> facts,
    List<String> notes,
    StoryAnswer answer) {
  /** Whether it is a story in SQL. */
  boolean isOfFile() {
    return story.toLowerCase(Locale.ROOT).endsWith(".sql");
  }

  /** Its nested class, or the folder of its file. */
  Optional<String> suite() {
    return Optional.of(
            isOfFile()
                ? story.substring(0, Math.max(0, story.lastIndexOf('/')))
                : StringUtils.substringAfter(story, "."))
        .filter(name -> !name.isEmpty());
  }
}
