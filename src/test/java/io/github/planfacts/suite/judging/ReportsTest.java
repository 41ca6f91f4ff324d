package io.github.planfacts.suite.judging;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import io.github.planfacts.suite.reports.AuditReports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ReportsTest {
  private static final String ODD = "<script>\n```\n[x](y)";

  private static Observation observation(String table, String statement, String fix, int line) {
    return new Observation(
        new Entry("missing-index", table, statement, ""),
        statement,
        new Observation.Evidence(
            "The statement reads " + table,
            "Cause    " + table,
            fix,
            table,
            "",
            "",
            543,
            List.of("parts")),
        1,
        new Usage(
            1,
            List.of(new Usage.Origin(new Site("A.b", "a b/A.java", line, ""), "")),
            List.of(table)));
  }

  private static String file(String name, Map<Entry, String> accepted, Observation... all) {
    SuiteResult result =
        new SuiteResult(
            "assumed sizes",
            Problem.among(List.of(all), accepted),
            List.of(),
            List.of(),
            List.of(),
            1,
            1,
            0,
            List.of());
    return new AuditReports(Path.of("shop/target/results")).files().get(name).apply(result);
  }

  @Test
  void usersTextStaysText() {
    Observation odd = observation(ODD, "=cmd", "CREATE INDEX ON t (a);", 3);

    assertThat(file("audit.html", Map.of(), odd))
        .contains("&lt;script&gt;")
        .doesNotContain("<script");
    assertThat(file("audit.md", Map.of(), odd))
        .contains("````text\nA.b, at A.java:3, reads <script>");
    assertThat(file("audit.csv", Map.of(), odd)).contains(",'=cmd,");
    assertThat(file("audit.sarif", Map.of(), odd)).contains("\\\\[x\\\\](y)", "a%20b/A.java");
    assertThat(file("audit.sql", Map.of(), odd).lines().filter(line -> !line.matches("--.*|")))
        .containsExactly("CREATE INDEX CONCURRENTLY ON t (a);");
  }

  @Test
  void theSarifIsAsGitHubAndTheStandardWantIt() {
    Observation old = observation("accepted", "old", "CREATE INDEX ON t (a);", 1);
    Observation added = observation("t", "a #> '{0}'", "CREATE INDEX ON t (b);", 2);

    String sarif = file("audit.sarif", Map.of(old.entry(), "Rare."), old, added);

    assertThat(sarif.replaceAll("\\s*\n\\s*", " "))
        .contains("\"automationDetails\" : { \"id\" : \"planfacts/shop/target/results/\" }")
        .contains("\"help\" : { \"text\" : \"The alert says", "\"fullDescription\"", "'{{0}}'")
        .containsOnlyOnce("\"ruleId\"")
        .doesNotContain("Rare.");
  }

  @Test
  void aWiderIndexIsOfferedInPlaceOfItsPrefix() {
    String sql =
        file(
            "audit.sql",
            Map.of(),
            observation("t", "a", "CREATE INDEX ON t (a);", 1),
            observation("t", "ab", "CREATE INDEX ON t (a, b);", 2),
            observation("t", "b", "CREATE INDEX ON t (b);", 3));

    assertThat(sql.lines().filter(line -> line.startsWith("CREATE")))
        .containsExactlyInAnyOrder(
            "CREATE INDEX CONCURRENTLY ON t (a, b);", "CREATE INDEX CONCURRENTLY ON t (b);");
  }

  @Test
  void aNewStatementOfAnAcceptedProblemIsShownAtItsOwnLine() {
    Observation old = observation("t", "old", "CREATE INDEX ON t (a);", 1);
    Observation added = observation("t", "added", "CREATE INDEX ON t (a);", 2);

    assertThat(file("audit.csv", Map.of(old.entry(), ""), old, added).lines().skip(1))
        .singleElement()
        .asString()
        .startsWith("missing-index,t,new,A.java:2,added,");
  }

  @Test
  void aPrefixIsLeftOutOfAFixOfSeveralStatementsAndOfAnExpression() {
    String sql =
        file(
            "audit.sql",
            Map.of(),
            observation("t", "join", "CREATE INDEX ON t (a);\nCREATE INDEX ON u (c);", 1),
            observation("t", "ab", "CREATE INDEX ON t (a, b DESC);", 2),
            observation("t", "lower", "CREATE INDEX ON t (lower(d));", 3),
            observation("t", "lowerAndE", "CREATE INDEX ON t (lower(d), e);", 4),
            observation("t", "partial", "CREATE INDEX ON u (c, f) WHERE f > 0;", 5));

    assertThat(
            sql.lines()
                .filter(line -> line.startsWith("CREATE"))
                .map(line -> line.split(" ON ", -1)[1]))
        .containsExactlyInAnyOrder(
            "u (c);", "t (a, b DESC);", "t (lower(d), e);", "u (c, f) WHERE f > 0;");
  }

  @Test
  void anIndexThatWouldBlockAPartitionedTableIsLeftToTheReader() {
    assertThat(
            file("audit.sql", Map.of(), observation("parts", "a", "CREATE INDEX ON parts (a);", 1)))
        .endsWith("and then as it stands:\n-- CREATE INDEX ON parts (a);\n");
  }

  @Test
  void anEntryFollowsItsFindingToAMoreExactCauseAndToNoOtherStatement() {
    Accepted stored =
        new Accepted(
            new TreeMap<>(Map.of(new Entry("unexplained", "t", "a", ""), "Rare.")),
            new TreeMap<>());
    Observation same = observation("t", "a", "", 1);

    assertThat(stored.migrated(List.of(same), false).entries())
        .isEqualTo(Map.of(same.entry(), "Rare."));
    assertThat(stored.migrated(List.of(observation("t", "b", "", 1)), false)).isEqualTo(stored);
  }
}
