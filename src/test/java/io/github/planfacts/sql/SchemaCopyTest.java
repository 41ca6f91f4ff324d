package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import io.github.planfacts.sql.sizes.SizeSource;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaCopyTest extends OnSmallShop {
  private static final SizeSource COPYING =
      SizeSource.of(Optional.empty(), false).copyingRealData();
  private static final Sql BY_NOTE = Sql.of("SELECT * FROM orders WHERE note = ?", "x");
  private static final String LARGE =
      "CREATE TABLE categories WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 100001) AS id, 1::bigint AS of_order";

  private List<Finding> findings(Sql sql, SizeSource sizes) {
    return Audit.of(db).findings(sql.under(sql.conditions().withSizes(sizes)));
  }

  @Test
  void aDatabaseThatLooksRealIsJudgedOnTheCopyIfThatIsAskedFor() {
    assertThat(findings(BY_NOTE, COPYING)).singleElement().asString().doesNotContain("a copy");
    db.execute(LARGE + "; ANALYZE categories");

    assertThat(findings(BY_NOTE, COPYING))
        .singleElement()
        .asString()
        .contains("orders (note)", "on a copy of the schema", "categories has over 100,000 rows");
    assertThat(findings(LOOKUP, COPYING)).isEmpty();
    assertThat(findings(BY_NOTE, SizeSource.of(Optional.empty(), true).copyingRealData()))
        .singleElement()
        .asString()
        .doesNotContain("a copy");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT * FROM categories WHERE id = 7", "DELETE FROM orders WHERE id = 7"})
  void soIsALargeTableThatWasNeverAnalyzedThoughItIsNamedLikeALookupTable(String statement) {
    db.execute(LARGE + "; ALTER TABLE categories ADD FOREIGN KEY (of_order) REFERENCES orders");

    assertThat(findings(Sql.of(statement), COPYING))
        .singleElement()
        .asString()
        .contains("CREATE INDEX ON public.categories", "on a copy of the schema");
  }

  @Test
  void theCopyKnowsALookupTableThatAMigrationFilled() {
    db.execute("CREATE TABLE tariffs AS SELECT generate_series(1, 5) AS id");
    db.execute("CREATE TABLE flyway_schema_history AS SELECT 1 AS version");
    db.execute("CREATE TABLE people AS SELECT generate_series(1, 5) AS id");
    db.execute(LARGE + "; ANALYZE categories");

    assertThat(findings(Sql.of("SELECT * FROM tariffs WHERE id = 2"), COPYING)).isEmpty();
    assertThat(findings(Sql.of("SELECT * FROM people WHERE id = 2"), COPYING)).hasSize(1);
  }

  @Test
  void theCopyHasThePoliciesOfTheStatementsRole() {
    db.execute(
        LARGE
            + "; ANALYZE categories; ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON orders USING (note = 'x')");

    assertThat(findings(Sql.of("TABLE orders").with("role", "pg_read_all_data"), COPYING))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE INDEX ON orders (native(note))",
        "ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON orders USING (native(note) = 'x')",
        "CREATE TRIGGER fired BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION native()",
        "ALTER TABLE orders ADD CHECK (native(note) <> '')",
        "CREATE RULE told AS ON INSERT TO orders DO ALSO SELECT native(NEW.note)"
      })
  void aStatementOnATableThatTheCopyCouldNotMakeWholeIsAnError(String definition) {
    db.execute(
        """
        CREATE FUNCTION native(text) RETURNS text LANGUAGE internal IMMUTABLE STRICT AS 'lower';
        CREATE FUNCTION native() RETURNS trigger LANGUAGE internal AS 'suppress_redundant_updates_trigger';
        CREATE VIEW listed AS TABLE orders;
        """
            + definition);
    try (PgSession app = ordinary()) {
      for (String statement :
          List.of(
              "SELECT * FROM listed WHERE id = 1",
              "UPDATE orders SET note = '' WHERE id = 1",
              "INSERT INTO orders VALUES (11)")) {
        assertThatThrownBy(() -> Audit.of(app).findings(Sql.of(statement).at(Sizes.assumed())))
            .isInstanceOf(SetupException.class)
            .hasMessageContainingAll("The copy lacks", "native(");
      }
      assertThat(Audit.of(app).findings(Sql.of("TABLE countries").at(Sizes.assumed()))).isEmpty();
    }
  }
}
