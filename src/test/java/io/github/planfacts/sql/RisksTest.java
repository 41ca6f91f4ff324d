package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waste on the likeliest data is a finding, and waste on other plausible data a risk. */
class RisksTest extends OnSmallShop {
  private static final String SCHEMA =
      """
      CREATE TABLE {job} (id bigint PRIMARY KEY, {tenant_id} int NOT NULL, {firm} text NOT NULL, {status} text NOT NULL,
        {done} boolean NOT NULL, {owner_id} bigint NOT NULL, {heartbeat} timestamptz NOT NULL, {sent_at} timestamptz);
      CREATE INDEX ON {job} ({owner_id});
      CREATE TABLE {job_type} (id int PRIMARY KEY, {code} text);
      INSERT INTO {job} SELECT g, g % 2, 'firm' || g % 2, (ARRAY['open', 'closed'])[1 + g % 2], true, g, now(), NULL FROM generate_series(1, 10) g
      """;
  private static final Map<String, String> GERMAN =
      Map.of(
          "job",
          "auftrag",
          "tenant_id",
          "mandant",
          "firm",
          "firma",
          "status",
          "zustand",
          "done",
          "erledigt",
          "owner_id",
          "besitzer",
          "heartbeat",
          "lebenszeichen",
          "sent_at",
          "gesendet",
          "job_type",
          "auftragsart",
          "code",
          "kuerzel");
  private static final Pattern NAME = Pattern.compile("\\{(\\w+)}");

  private static String english(String text) {
    return NAME.matcher(text).replaceAll("$1");
  }

  private static String german(String text) {
    return NAME.matcher(text).replaceAll(name -> GERMAN.get(name.group(1)));
  }

  private static Sql assumed(String statement) {
    return Sql.of(statement).at(Sizes.assumed());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * FROM {job} WHERE {status} = 'open'                               | under 1% of job has this status
          SELECT * FROM {job} WHERE {status} <> 'closed' ORDER BY id LIMIT 10       | under 1% of job has any other status
          SELECT * FROM {job} WHERE NOT {done}                                      | under 1% of job passes NOT done
          SELECT * FROM {job} WHERE {sent_at} IS NULL                               | under 1% of job passes sent_at IS NULL
          DELETE FROM {job} WHERE {heartbeat} < now() - interval '5 minutes'        | under 1% of job is in this range of heartbeat
          SELECT * FROM {job} WHERE coalesce({sent_at}, {heartbeat}) > '2020-01-01' | under 1% of job passes this test of sent_at and heartbeat
          SELECT * FROM {job} WHERE {owner_id} = 1 ORDER BY {heartbeat} LIMIT 10    | one owner_id has 10,000 rows of job or more
          SELECT * FROM {job} WHERE {owner_id} = 1 ORDER BY id LIMIT 10             | one owner_id has 10,000 rows of job or more
          SELECT {owner_id}, max({heartbeat}) FROM {job} GROUP BY 1                 | job has 100 rows or more for each owner_id
          SELECT * FROM {job_type} WHERE {code} = 'x'                               | job_type grows beyond 5,000 rows
          UPDATE {job} SET {done} = true                                            | most of these rows already hold the values that it writes
          """)
  void aRiskStatesItsConditionAndAQueryThatOnlyReadsAndNoNameHidesIt(
      String statement, String condition) {
    db.execute(english(SCHEMA) + ";" + german(SCHEMA));

    assertThat(Audit.of(db).findings(assumed(english(statement)))).isEmpty();
    String risk = Audit.of(db).risks(assumed(english(statement))).get(0).toString();
    assertThat(risk.lines().findFirst().orElseThrow()).endsWith(", if " + condition + ".");
    Sql query =
        Sql.of(risk.replaceFirst("(?s).*\nQuery {4}([^\n]*).*", "$1"))
            .with("transaction_read_only", "on");
    assertThat(db.rows(query)).isNotEmpty();

    Sql inGerman = assumed(german(statement));
    assertThat(
            Stream.concat(
                Audit.of(db).findings(inGerman).stream(), Audit.of(db).risks(inGerman).stream()))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tenant_id = 1", "firm = 'firm1'"})
  void twoTenantsInTheFixtureAreNotTwoInProduction(String condition) {
    db.execute(english(SCHEMA));
    Sql search = assumed("SELECT * FROM job WHERE " + condition);

    assertThat(Audit.of(db).findings(search))
        .singleElement()
        .asString()
        .contains(
            "Guesses  job has 1,000,000 rows. job."
                + condition.split(" ", -1)[0]
                + " has 10 rows for each value.");
    assertThat(Audit.of(db).risks(search)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM job WHERE id = 1 AND status = 'open'",
        "SELECT * FROM job WHERE owner_id = 1 AND NOT done",
        "SELECT status, count(*) FROM job GROUP BY 1",
        "SELECT * FROM job WHERE firm LIKE '%' LIMIT 5",
        "SELECT * FROM job WHERE deleted_at IS NULL ORDER BY id LIMIT 20",
        "SELECT * FROM job WHERE sent_at IS NULL ORDER BY heartbeat LIMIT 20 FOR UPDATE SKIP LOCKED",
        "UPDATE job SET tenant_id = tenant_id + 1",
        "SELECT * FROM job_type"
      })
  void aStatementThatSuitsAnyDataHasNone(String statement) {
    db.execute(
        english(SCHEMA)
            + "; ALTER TABLE job ADD deleted_at date; CREATE INDEX ON job (heartbeat) WHERE sent_at IS NULL");

    assertThat(Audit.of(db).findings(assumed(statement))).isEmpty();
    assertThat(Audit.of(db).risks(assumed(statement))).isEmpty();
  }

  @Test
  void aRiskFailsNoClaimAndItsFixEndsIt() {
    db.execute(english(SCHEMA));
    Sql queue = assumed("SELECT * FROM job WHERE status = 'open' ORDER BY id LIMIT 10");
    assertThat(Audit.of(db), queue).hasNoFindings();

    db.execute(Audit.of(db).risks(queue).get(0).fix().orElseThrow());

    assertThat(Audit.of(db).risks(queue)).isEmpty();
  }

  @Test
  void aTableThatIsDeclaredSmallIsNoRisk() {
    assertThat(
            Audit.of(db)
                .risks(
                    Sql.of("SELECT * FROM countries WHERE name = 'x'")
                        .at(Sizes.assumed().small("countries"))))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "*"})
  void anExportSettlesARiskWithOrWithoutItsValues(String keep) {
    db.execute("DROP INDEX by_status");
    Sizes production = sizes(export(keep));
    Sql rare = Sql.of("SELECT * FROM orders WHERE status = 'open'");
    Sql common = Sql.of("SELECT * FROM orders WHERE status = 'done'");

    assertThat(Stream.of(rare, common))
        .allSatisfy(sql -> assertThat(Audit.of(db).risks(sql.at(Sizes.assumed()))).hasSize(1));
    assertThat(Stream.of(rare, common))
        .allSatisfy(sql -> assertThat(Audit.of(db).risks(sql.at(production))).isEmpty());
    assertThat(Audit.of(db).findings(rare.at(production))).hasSize(1);
    assertThat(Audit.of(db).findings(common.at(production))).isEmpty();
  }

  @Test
  void aFixAtAssumedSizesServesEveryTestThatMayBeTheNarrowOne() {
    db.execute(english(SCHEMA));

    assertThat(
            Stream.of(
                    "firm = 'firm1' AND status = 'open'",
                    "sent_at IS NULL ORDER BY heartbeat LIMIT 5",
                    "done AND status IN ('open', 'closed') ORDER BY heartbeat LIMIT 5")
                .map(
                    condition ->
                        Audit.of(db)
                            .findings(assumed("SELECT * FROM job WHERE " + condition))
                            .get(0)
                            .fix()
                            .orElseThrow()))
        .containsExactly(
            "CREATE INDEX ON public.job (status, firm);",
            "CREATE INDEX ON public.job (heartbeat) WHERE sent_at IS NULL;",
            "CREATE INDEX ON public.job (done, heartbeat);");
  }

  @Test
  void twoCollectionsThatAreJoinedOnlyToBeFoldedAreAFindingOnWholeTables() {
    db.execute(
        "CREATE TABLE items (order_id bigint REFERENCES orders); CREATE TABLE notes (LIKE items); CREATE INDEX ON items (order_id); CREATE INDEX ON notes (order_id)");
    String joined =
        " FROM orders o LEFT JOIN items i ON i.order_id = o.id LEFT JOIN notes n ON n.order_id = o.id";

    assertThat(Audit.of(db).findings(assumed("SELECT count(DISTINCT o.id)" + joined)))
        .extracting(Finding::cause)
        .containsExactly("join-fan-out");
    assertThat(Audit.of(db).findings(assumed("SELECT count(*)" + joined))).isEmpty();
  }
}
