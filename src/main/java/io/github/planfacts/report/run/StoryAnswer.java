package io.github.planfacts.report.run;

import io.github.planfacts.Verdict;
import java.util.List;
import java.util.stream.Stream;

/**
 * What answers a test's claim.
 *
 * @param sentence the words with their measured figures; may be empty
 * @param plans the names of the plans that it mentions, in its order
 */
public record StoryAnswer(String sentence, List<String> plans) {
  public static final StoryAnswer NONE = new StoryAnswer("", List.of());

  public StoryAnswer followedBy(StoryAnswer next) {
    return new StoryAnswer(
        (sentence + " " + next.sentence).strip(),
        Stream.concat(plans.stream(), next.plans.stream()).distinct().toList());
  }

  /**
   * What the page opens with. A story's own words take its claims for true, so under any other
   * verdict they give way to the sentence of its first exhibit.
   */
  public StoryAnswer shown(Verdict verdict, List<Exhibit> exhibits) {
    if (!sentence.isEmpty() && (verdict == Verdict.HOLDS || verdict == Verdict.REPORTED)) {
      return this;
    }
    return exhibits.isEmpty() ? NONE : new StoryAnswer(exhibits.get(0).answer(), List.of());
  }
}
