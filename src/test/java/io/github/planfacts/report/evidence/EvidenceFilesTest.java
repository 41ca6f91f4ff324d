package io.github.planfacts.report.evidence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.LineChart;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class EvidenceFilesTest {
  @TempDir Path folder;

  @Test
  void aNewRunRemovesTheLastRunsFilesAndNoOthers() throws IOException {
    try (ResultsFolder first = ResultsFolder.open(folder)) {
      first.write("a/b/old.txt", "old");
      first.write("kept/old.txt", "old");
    }
    Files.writeString(folder.resolve("kept/mine.txt"), "mine");

    ResultsFolder.open(folder).close();

    assertThat(folder.resolve("a")).doesNotExist();
    assertThat(folder.resolve("kept/old.txt")).doesNotExist();
    assertThat(folder.resolve("kept/mine.txt")).hasContent("mine");
  }

  @Test
  void neverOverwritesAUsersFile() throws IOException {
    Path mine = Files.writeString(folder.resolve("summary.txt"), "mine");

    try (ResultsFolder results = ResultsFolder.open(folder)) {
      assertThatThrownBy(() -> results.write("summary.txt", "ours"))
          .hasMessageContaining("planfacts did not write it");
    }
    ResultsFolder.open(folder).close();
    assertThat(mine).hasContent("mine");
  }

  @Test
  void aSecondLiveRunGetsAFolderOfItsOwn() throws IOException {
    try (ResultsFolder first = ResultsFolder.open(folder)) {
      Path file = first.write("facts.csv", "first");
      try (ResultsFolder second = ResultsFolder.open(folder)) {
        assertThat(second.write("facts.csv", "second")).isNotEqualTo(file);
      }
      assertThat(file).hasContent("first");
    }
  }

  @Test
  void csvKeepsTextAsTextAndNumbersPlain() {
    assertThat(Csv.row("=1+1", "@x", "a,\"b\"", "-3.5", 5_000_000.0, 0.000012345))
        .isEqualTo("'=1+1,'@x,\"a,\"\"b\"\"\",-3.5,5000000,0.00001235\n");
    assertThat(Text.fileName("../../x y")).isEqualTo("x_y");
  }

  @Test
  void aChartKeepsTextAsTextAndSurvivesZeros() throws Exception {
    String title = "<script>100% & more</script>";
    String svg =
        new LineChart(
                LineChart.Axis.of(title),
                LineChart.Axis.of("n"),
                List.of(0L, 5L, 10L),
                Map.of(
                    "<b>",
                    List.of(
                        LineChart.Value.exactly(0),
                        new LineChart.Value(0.5, 0, Double.MAX_VALUE),
                        LineChart.Value.exactly(300))),
                Optional.of(new LineChart.Band(5, 10, "here")))
            .svg();

    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(svg)));
    assertThat(chart.getElementsByTagName("text").item(0).getTextContent()).isEqualTo(title);
    assertThat(chart.getElementsByTagName("circle").getLength()).isEqualTo(3);
    assertThat(svg).contains("The vertical axis is logarithmic").doesNotContain("NaN", "Infinity");
  }
}
