package io.github.planfacts.audit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements whose plans are right, though a rule about node types would flag them. */
class HealthyStatementsTest extends OnShop {
  private static final String STATEMENTS =
      """
      SELECT * FROM $t
      SELECT count(*), sum(k) FILTER (WHERE flagged) FROM $t
      SELECT * FROM $t WHERE grp < 4
      SELECT * FROM $t ORDER BY name
      SELECT * FROM $t WHERE grp = 7
      SELECT * FROM $t WHERE grp = 3 LIMIT 5
      SELECT * FROM $t WHERE state = 'done' ORDER BY id DESC LIMIT 20
      SELECT min(id), max(id) FROM $t
      SELECT owner_id, max(at) FROM $t GROUP BY owner_id
      SELECT * FROM owners WHERE lower(email) LIKE '%77%'
      SELECT * FROM $t i JOIN owners o ON o.id = i.owner_id
      SELECT * FROM $t i WHERE NOT EXISTS (SELECT FROM owners o WHERE o.id = i.owner_id)
      SELECT * FROM $t i LEFT JOIN owners o ON o.id = i.owner_id WHERE o.id IS NULL
      SELECT * FROM items i FULL JOIN parts p USING (k) WHERE i.id IS NULL OR p.id IS NULL
      SELECT owner_id FROM $t GROUP BY owner_id HAVING sum(k) > 109990
      SELECT owner_id, sum(k) FROM $t GROUP BY owner_id ORDER BY 2 LIMIT 10 OFFSET 1900
      SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY owner_id ORDER BY amount DESC) AS n FROM $t) ranked WHERE n = 1
      WITH totals AS (SELECT owner_id, sum(k) AS total FROM $t GROUP BY 1) SELECT * FROM totals WHERE total = (SELECT max(total) FROM totals)
      SELECT * FROM $t WHERE amount > (SELECT avg(amount) FROM $t)
      SELECT id FROM $t WHERE owner_id NOT IN (SELECT id FROM owners)
      SELECT a.id FROM items a JOIN parts b USING (k) WHERE a.name <> b.name
      SELECT a.id FROM $t a JOIN $t b ON a.owner_id = b.owner_id AND a.id < b.id AND a.name = b.name
      SELECT id FROM items EXCEPT SELECT k FROM parts
      SELECT (SELECT email FROM owners WHERE id = i.owner_id) FROM $t i WHERE id < 1500
      SELECT EXISTS (SELECT FROM $t WHERE grp = 19)
      UPDATE $t SET grp = 1 WHERE id BETWEEN 5 AND 50
      INSERT INTO owners SELECT -id, name FROM $t WHERE id < 3000
      """;

  @ParameterizedTest
  @ValueSource(strings = {PLAIN, PARTITIONED})
  void giveNoFindingToTheOwnerNorToARoleThatCanTryNothing(String table) {
    use(table);

    assertThat(STATEMENTS.lines().flatMap(statement -> findings(statement).stream())).isEmpty();
    becomeOrdinary();
    assertThat(STATEMENTS.lines().flatMap(statement -> findings(statement).stream())).isEmpty();
  }

  @Test
  void passTheAssertionToo() {
    STATEMENTS
        .lines()
        .forEach(
            statement ->
                assertThat(Audit.of(db), Sql.of(statement.replace("$t", PLAIN))).hasNoFindings());
  }
}
