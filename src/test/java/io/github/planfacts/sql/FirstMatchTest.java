package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import io.github.planfacts.support.Fails;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A search that stops at its first match is quick only if many rows match. */
class FirstMatchTest extends OnSmallShop {
  @BeforeEach
  void createTheTable() {
    db.execute(
        """
        CREATE TABLE members (id int PRIMARY KEY, email text NOT NULL, login varchar(40) UNIQUE, status text, token uuid, joined timestamp, data jsonb)
        """);
  }

  private static Sql search(String statement) {
    return Sql.of(statement, "nobody@example.org");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM members WHERE lower(email) = lower(?) LIMIT 1",
        "SELECT id FROM members WHERE upper(?) = upper(login) FETCH FIRST 1 ROW ONLY",
        "SELECT EXISTS (SELECT FROM members WHERE lower(trim(email)) = ?)",
        "SELECT * FROM members WHERE lower(email) = ? ORDER BY id LIMIT 1",
        "SELECT * FROM members WHERE lower(email) IN (?, 'other') AND status = 'new' LIMIT 1",
        "SELECT * FROM members m JOIN orders o ON o.customer = m.id WHERE lower(m.email) = ? LIMIT 1",
        "SELECT id FROM members WHERE coalesce(email, '') = ? LIMIT 1",
        "SELECT id FROM members WHERE lower(email) = ? OR lower(login) = 'x' LIMIT 1",
        "SELECT id FROM members WHERE id = 1 UNION ALL SELECT id FROM members WHERE lower(email) = ? LIMIT 1",
        "SELECT id FROM members WHERE token::text = ? LIMIT 1",
        "SELECT id FROM members WHERE data ->> 'email' = ? LIMIT 1",
        "SELECT id FROM members WHERE data #>> '{owner,customer_id}' = ? LIMIT 1",
        "SELECT id FROM members WHERE jsonb_extract_path_text(data, 'email') = ? LIMIT 1"
      })
  void anotherSpellingOfAColumnMatchesAsFewRowsAsTheColumn(String statement) {
    Sql sized = search(statement).at(Sizes.assumed());

    List<Finding> findings = Audit.of(db).findings(sized);
    assertThat(findings).as("%s", db.explain(sized)).hasSize(1);
    Fails.saying(() -> assertThat(Audit.of(db), search(statement)).hasNoFindings(), "members");

    db.execute(findings.get(0).fix().orElseThrow());
    assertThat(Audit.of(db).findings(sized)).as("With its index").isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lower(status) = ?",
        "lower(email) <> ?",
        "left(email, 1) = ?",
        "split_part(email, '@', 2) = ?",
        "joined::date::text = ?",
        "data ->> 'plan' = ?",
        "data ->> 'country_code' = ?",
        "data ->> 'typeId' = ?",
        "lower(email) = ? OR status = 'new'"
      })
  void aValueThatManyRowsShareIsFoundSoon(String condition) {
    Sql first = search("SELECT id FROM members WHERE " + condition + " LIMIT 1");

    assertThat(Audit.of(db).findings(first.at(Sizes.assumed()))).isEmpty();
  }

  @Test
  void aPartitionWithoutTheIndexIsFound() {
    db.execute(
        """
        CREATE TABLE parts (id int, email text) PARTITION BY HASH (id);
        CREATE TABLE part_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE part_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE INDEX ON part_0 (lower(email))
        """);
    Sql first = search("SELECT id FROM parts WHERE lower(email) = ? LIMIT 1");

    assertThat(Audit.of(db).findings(first.at(Sizes.assumed()))).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "email = coalesce(?, email) ORDER BY id LIMIT 20",
        "coalesce(?, login) = login",
        "lower(email) = lower(coalesce(nullif(?, '*'), email)) LIMIT 20"
      })
  void aFilterThatIsTurnedOffPassesEveryRow(String condition) {
    Sql all =
        Sql.of("SELECT * FROM members WHERE " + condition.replace("?", "?::text"), (Object) null);

    assertThat(Audit.of(db).findings(all.at(Sizes.assumed()))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "email = ? AND active ORDER BY id LIMIT 1",
        "lower(email) = ? AND active ORDER BY id LIMIT 1",
        "email = ? AND active AND token IS NULL ORDER BY joined DESC LIMIT 1"
      })
  void anIndexedSearchMayHaveFurtherConditions(String condition) {
    db.execute(
        "ALTER TABLE members ADD active boolean NOT NULL; CREATE INDEX ON members (email); CREATE INDEX ON members (lower(email))");
    // A bitmap would say how many entries it finds, and a plain Index Scan does not.
    db.execute("SET enable_bitmapscan = off");
    Sql first = search("SELECT * FROM members WHERE " + condition).at(Sizes.assumed());

    assertThat(Audit.of(db).findings(first)).as("%s", db.explain(first)).isEmpty();
  }
}
