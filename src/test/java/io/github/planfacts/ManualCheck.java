package io.github.planfacts;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Manual;
import io.github.planfacts.support.RunTests;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualCheck {
  @Test
  void everyWholeExampleCompilesAndPassesWithOnlyJUnitAndTheDriver(@TempDir Path folder)
      throws Exception {
    String classPath = ChildJvm.classPathOf("junit|postgresql") + File.pathSeparator + folder;
    List<String> names = new ArrayList<>();
    for (String example : Manual.javaExamples(true).toList()) {
      String name = example.replaceFirst("(?s).*?\nclass (\\w+).*", "$1");
      Path source = Files.writeString(folder.resolve(name + ".java"), example);
      assertThat(
              ToolProvider.getSystemJavaCompiler()
                  .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
          .as(name)
          .isZero();
      names.add(name);
    }

    Map<String, String> settings =
        Map.of(
            "planfacts.server",
            "embedded",
            "planfacts.results",
            folder.resolve("results").toString());
    try (ChildJvm tests =
        ChildJvm.start(classPath, settings, RunTests.class, names.toArray(String[]::new))) {
      assertThat(tests.awaitExit()).as(tests::output).isZero();
      assertThat(tests.awaitLine("[planfacts] Claims: ")).startsWith(names.size() + " hold");
    }
  }
}
