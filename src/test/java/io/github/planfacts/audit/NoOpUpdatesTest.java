package io.github.planfacts.audit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.support.TestServer;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write of the values that a row holds is waste, and any other write is none. */
class NoOpUpdatesTest extends OnShop {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE $t SET state = 'done' WHERE id < 1500",
        "UPDATE ONLY $t AS i SET at = now(), k = i.id WHERE id < 1500 RETURNING id",
        "WITH some_ids AS (SELECT id FROM owners) UPDATE $t SET k = s.id FROM some_ids s WHERE s.id = $t.id",
        "INSERT INTO $t (id, k) SELECT id, id FROM owners ON CONFLICT (id) DO UPDATE SET k = excluded.k;"
      })
  void rowsThatKeepTheirValuesAreWaste(String statement) {
    assertThat(assertFinds("no-op-update", statement).toString())
        .contains("without changing them", " IS DISTINCT FROM (");
  }

  @Test
  void theGuardThatIsShownEndsTheWaste() {
    String statement = "UPDATE $t SET state = 'done' WHERE id < 1500";
    String guard =
        assertFinds("no-op-update", statement)
            .toString()
            .lines()
            .filter(line -> line.contains("AND ("))
            .findFirst()
            .orElseThrow();

    assertThat(findings(statement + guard)).isEmpty();
  }

  @Test
  void bindsKeepTheirPlaces() {
    String statement =
        "INSERT INTO $t (id, state) SELECT id, 'x' FROM owners WHERE id < ? ON CONFLICT (id) DO UPDATE SET state = ?";

    assertFinds("no-op-update", statement, 1500, "done");
    assertThat(findings(statement, 1500, "other")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE $t SET state = 'closed' WHERE id < 1500",
        "UPDATE $t SET at = now() WHERE id < 1500",
        "UPDATE $t SET state = 'done', k = k + 1 WHERE id < 1500",
        "UPDATE $t SET (state, k) = ('done', 0) WHERE id < 1500",
        "UPDATE $t SET k = least(k, 700) WHERE id < 1500",
        "UPDATE $t SET state = 'done' WHERE id < 50"
      })
  void aChangeOfManyRowsOrAWriteOfFewIsNone(String statement) {
    assertThat(findings(statement)).isEmpty();
  }

  @Test
  void aStatementThatHasJustRunIsNotBlamedForItsOwnWork() {
    try (Database own = TestServer.get().createDatabase(SHOP)) {
      CapturingDataSource source = CapturingDataSource.wrap(own.dataSource());
      Capture capture =
          source.capture(
              () -> {
                try (Connection connection = source.getConnection()) {
                  Jdbc.execute(connection, "UPDATE items SET state = 'closed' WHERE id < 1500");
                }
              });

      assertThat(capture).hasNoFindings();
    }
  }
}
