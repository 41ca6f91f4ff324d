package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnShopRuns;
import io.github.planfacts.support.ShopRuns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several JVMs of one build. This JVM stands for the build tool that starts them. */
class ForksCheck extends OnShopRuns {
  private static final String BY_EMAIL = "missing-index public.customers ";

  private ShopRuns.Run worker(String mode, String... suites) throws Exception {
    return shop.run(Map.of("planfacts.audit", mode, "org.gradle.test.worker", "1"), suites);
  }

  private ShopRuns.Run fork(String selected, String suite) throws Exception {
    return shop.run(Map.of("planfacts.audit", "check", "basedir", ".", "test", selected), suite);
  }

  private Path acceptWithReasonsAndFixTheLookups() throws Exception {
    shop.keepOnly("Lookups", "Loops");
    green(shop.run("accept", "Lookups", "Loops"));
    Path accepted = shop.file("accepted.txt");
    Files.writeString(accepted, Files.readString(accepted).replace("reason:", "reason: Rare."));
    shop.execute("CREATE INDEX by_email ON customers (email)");
    return accepted;
  }

  @Test
  void eachWorkerFailsForItsOwnFindingsAndTheFilesHaveAll() throws Exception {
    green(shop.run("accept", "Loops"));
    red(worker("check", "Lookups"));

    assertThat(green(worker("check", "Loops")).findings())
        .contains(BY_EMAIL + "new", "n-plus-one public.orders accepted");
  }

  @Test
  void aTestThatRunsAgainUnderADaemonReplacesItsResult() throws Exception {
    red(worker("check", "Lookups"));
    shop.execute("CREATE INDEX ON customers (email)");

    assertThat(green(worker("check", "Lookups")).findings()).isEmpty();
  }

  @Test
  void aRemovedEntryThatALaterWorkerFindsKeepsItsReason() throws Exception {
    Path accepted = acceptWithReasonsAndFixTheLookups();
    String before = Files.readString(accepted);

    green(worker("accept", "Lookups"));
    assertThat(accepted).hasContent(before);
    green(worker("accept", "Loops"));
    assertThat(accepted).content().contains("n-plus-one").doesNotContain("missing-index");
    shop.execute("DROP INDEX by_email");
    green(worker("accept", "Lookups"));
    assertThat(accepted).hasContent(before);
  }

  @Test
  void resultsOfOtherCodeMakeNoRunWhole() throws Exception {
    Path accepted = acceptWithReasonsAndFixTheLookups();
    green(worker("accept", "Lookups"));
    Files.setLastModifiedTime(
        accepted.resolveSibling("classes/shop/app/Shop.class"), FileTime.fromMillis(0));

    assertThat(green(worker("accept", "Loops")).output()).doesNotContain("stale");
    assertThat(accepted).content().contains("missing-index");
  }

  @Test
  void aForkWithoutSqlLeavesTheVerdictToTheNext() throws Exception {
    shop.keepOnly("WithoutSql", "Lookups");
    shop.execute("CREATE INDEX ON customers (email)");

    assertThat(green(fork("shop.suites.WithoutSql, **/Look*.java", "WithoutSql")).output())
        .contains("More forks may follow.");
    assertThat(green(fork("WithoutSql, Look*", "Lookups")).output()).contains("Report: ");
  }

  @Test
  void theLastForkFailsIfNoneSawAStatement() throws Exception {
    shop.keepOnly("WithoutSql", "Lookups");

    assertThat(red(fork("WithoutSql#*", "WithoutSql")).output()).contains("saw no statement");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<includes><include>**/Without*</include></includes>",
        "<includes><include>*</include></includes><excludes><exclude>**/Lookups.java</exclude></excludes>",
        "<includes><include>*</include></includes><groups>none()</groups><excludedGroups>none()</excludedGroups>"
      })
  void theLastForkKnowsWhatThePomLeavesOut(String configuration, @TempDir Path project)
      throws Exception {
    shop.keepOnly("WithoutSql", "Lookups");
    Files.writeString(
        project.resolve("pom.xml"),
        "<project xmlns='http://maven.apache.org/POM/4.0.0'><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>%s</configuration></plugin></plugins></build></project>"
            .formatted(configuration));

    assertThat(
            red(shop.run(
                    Map.of("planfacts.audit", "check", "basedir", project.toString()),
                    "WithoutSql"))
                .output())
        .contains("saw no statement");
  }
}
