package io.github.planfacts.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnShopRuns;
import io.github.planfacts.support.ShopRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The audit's files get uploaded, so no bound value is in them, whatever its column is called. */
class HiddenValuesTest extends OnShopRuns {
  private String allThatItSaid(ShopRuns.Run run) throws IOException {
    StringBuilder all = new StringBuilder(run.output());
    try (Stream<Path> files = Files.walk(shop.file("accepted.txt").getParent())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.toString().endsWith(".class")) {
          all.append(Files.readString(file, java.nio.charset.StandardCharsets.ISO_8859_1));
        }
      }
    }
    // Digests and the names of temporary folders may have any digits.
    return all.toString().replaceAll("[0-9a-f]{40,}|junit-?\\d+", "");
  }

  @Test
  void byDefaultOnlyTheirShapesAreLeft() throws Exception {
    String fresh = allThatItSaid(red(shop.run("check", "Secrets")));

    assertThat(fresh).doesNotContainIgnoringCase("hunter").doesNotContain("9182", "918,277");
    assertThat(shop.file("audit.html"))
        .content(UTF_8)
        .contains("pass ~~ '%…%'::text)", "otp = …)", "SQLSTATE 42704", "1,000,000 rows")
        .containsSubsequence("<svg", "Seq Scan on logins", ">waste<", "With the fix", "≠ Index");
    assertThat(shop.file("audit.sql"))
        .content(UTF_8)
        .contains("\nCREATE INDEX CONCURRENTLY ON public.logins (otp);")
        .contains("\n-- CREATE INDEX CONCURRENTLY ON public.logins ((body ->> '…'::text));");
  }

  @Test
  void aSettingShowsThem() throws Exception {
    green(shop.run(Map.of("planfacts.audit", "accept", "planfacts.values", "show"), "Secrets"));

    assertThat(shop.file("audit.html")).content(UTF_8).contains("%hunter2%", "918273", "hunter11");
    assertThat(shop.file("accepted.txt")).content(UTF_8).doesNotContain("hunter", "9182");
  }
}
