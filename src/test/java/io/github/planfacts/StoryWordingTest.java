package io.github.planfacts;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.StoryPath;
import io.github.planfacts.support.Stories;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;

/** Each of our stories has a title of its own, and an answer to it. */
class StoryWordingTest {
  private static final List<StoryFile> FILES =
      StoryPath.find(List.of(Path.of("src/test/stories"))).stream().map(StoryPath::read).toList();

  /** The sentence of a sweep, of a cache matrix or of two builds' comparison answers these. */
  private static final List<String> ANSWERED_BY_AN_EXHIBIT =
      List.of(
          "ScanMethodsIT$Crossover#buffers",
          "ScanMethodsIT$Crossover#time",
          "EvictionMatrixIT$SmallMatrix#matrix",
          "EvictionMatrixIT$LargeMatrix#worker",
          "EvictionMatrixIT$LargeMatrix#ioUring",
          "EvictionMatrixIT$LargeMatrix#sync",
          "PatchedMatrixIT$EvictionMatrix#matrix",
          "BuildComparisonIT$Count#latency",
          "BuildComparisonIT$Count#instructions",
          "BuildComparisonIT$Filter#latency",
          "BuildComparisonIT$Filter#instructions",
          "BuildComparisonIT$Projection#latency",
          "BuildComparisonIT$Projection#instructions",
          "PatchesIT$SpecializedIndexOnlyScan#latency",
          "PatchedCompilersIT$AlignedIndexOnlyScan#latency");

  @Test
  void everyTestAnswersWithAMeasuredFigure() {
    assertThat(Stories.TESTS)
        .filteredOn(
            test ->
                !test.isAnnotationPresent(Answer.class)
                    || !test.getAnnotation(Answer.class).value().contains("{"))
        .map(Stories::nameOf)
        .containsExactlyInAnyOrderElementsOf(ANSWERED_BY_AN_EXHIBIT);
  }

  @Test
  void everyFileAnswersWithAMeasuredFigure() {
    assertThat(FILES)
        .isNotEmpty()
        .filteredOn(
            file -> file.all(Keyword.ANSWER).stream().noneMatch(line -> line.text().contains("{")))
        .map(StoryFile::name)
        .isEmpty();
  }

  @Test
  void noTwoStoriesShareATitleOrLeanOnAnother() {
    assertThat(
            Stream.concat(
                Stories.TESTS.stream().map(StoryWordingTest::title),
                FILES.stream().map(StoryFile::claim)))
        .doesNotHaveDuplicates()
        .noneMatch(title -> title.matches("(So|It|Its|Both are|The same under|And|But)\\b.*"));
  }

  private static String title(Method test) {
    return test.isAnnotationPresent(ParameterizedTest.class)
        ? test.getAnnotation(ParameterizedTest.class).name()
        : test.getAnnotation(DisplayName.class).value();
  }

  @Test
  void theyUseTheReportsWordsAndUnits() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/test/java/io/github/planfacts/stories"))) {
      assertThat(
              Stream.concat(
                  files.filter(Files::isRegularFile), FILES.stream().map(StoryFile::path)))
          .allSatisfy(
              file ->
                  assertThat(file).content().doesNotContainPattern("\\b(gate[ds]?|[KMG]iB)\\b"));
    }
  }
}
