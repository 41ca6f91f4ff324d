package io.github.planfacts;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.internal.Setting;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.RunTests;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualCheck {
  private static String firstExample(String page) throws IOException {
    String text = Files.readString(Path.of(page));
    int start = text.indexOf("```java\n") + "```java\n".length();
    return text.substring(start, text.indexOf("```", start));
  }

  @Test
  void theReadmesExampleIsATestOfTheBareProject() throws IOException {
    assertThat(firstExample("README.md").lines()).hasSizeLessThanOrEqualTo(15);
    assertThat(Path.of("src/examples/bare/src/test/java/example/OrdersTest.java"))
        .content()
        .endsWith(firstExample("README.md"));
  }

  @Test
  void soIsTheExampleOfAStandIn() throws IOException {
    assertThat(Path.of("src/examples/bare/src/test/java/example/ProductionTest.java"))
        .content()
        .endsWith(firstExample("docs/stand-ins.md"));
  }

  @ParameterizedTest
  @CsvSource({
    "docs/writing-a-story.md, OrdersIT",
    "docs/comparing-builds.md, UpgradeIT",
    "docs/datasets.md, MigratedIT"
  })
  void anExampleCompilesAndPasses(String page, String name, @TempDir Path folder) throws Exception {
    Path source = Files.writeString(folder.resolve(name + ".java"), firstExample(page));
    String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;

    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
        .isZero();
    Map<String, String> settings =
        Map.of(
            "planfacts.server",
            "embedded",
            "planfacts.results",
            folder.resolve("results").toString());
    try (ChildJvm test = ChildJvm.start(classPath, settings, RunTests.class, name)) {
      assertThat(test.awaitExit()).as(test::output).isZero();
    }
  }

  @Test
  void everySettingIsDocumented() {
    assertThat(Path.of("docs/servers.md"))
        .content()
        .contains(
            Arrays.stream(Setting.values()).map(next -> "`" + next.property() + "`").toList());
  }
}
