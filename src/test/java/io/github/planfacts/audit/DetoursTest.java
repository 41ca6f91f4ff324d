package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.OnOneShopRun;
import io.github.planfacts.support.ShopRuns;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a statement reaches the server, it is judged, or is listed as not judged. */
class DetoursTest extends OnOneShopRun {
  @Override
  protected ShopRuns.Run runTheSuites() throws Exception {
    return shop.run("accept", "Detours");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "created",
        "materialized",
        "selected",
        "explained",
        "copied",
        "exported",
        "refreshed",
        "configured",
        "freed",
        "unwrapped",
        "of_a_result",
        "batched",
        "collided",
        "filtered",
        "late",
        "indexed_later",
        "rolled_back",
        "saved",
        "aborted",
        "after_empty",
        "after_blank",
        "after_an_int",
        "after_a_digit",
        "after_nullif",
        "after_coalesce",
        "after_case",
        "after_less",
        "after_between",
        "after_a_call",
        "after_false",
        "declared",
        "spied"
      })
  void theSearchIsFound(String table) {
    assertThat(run.rows())
        .as(run.output())
        .extracting(row -> row.get("table"))
        .contains("public." + table);
  }

  @Test
  void aDeepOffsetHidesNoMissingIndex() {
    assertThat(run.findings())
        .contains("deep-offset public.paged accepted", "order-by-limit public.paged accepted");
  }

  @Test
  void whatCannotBeSeenIsListedAndNothingElse() throws IOException {
    assertThat(Files.readAllLines(shop.file("accepted.txt")))
        .as(Files.readString(shop.file("audit.md")))
        .filteredOn(line -> line.startsWith("not-judged"))
        .map(line -> StringUtils.substringAfter(line, "statement: "))
        .containsExactlyInAnyOrder(
            "insert into triggered values (?)",
            "select ... from hidden_role where id = ?",
            "the statements on an unwrapped PgConnection");
  }
}
