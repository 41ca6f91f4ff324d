package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.CatalogFacts;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.plan.expression.IndexDefinition;
import io.github.planfacts.server.standin.StandIn;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * Describes plans by what the catalog says. Plans on the same tables share one look at it, so a
 * statement at a size needs a reader of its own.
 */
public final class CatalogReader {
  /** A query whose answer changes with every commit on the server, and with the search path. */
  public static final String STATE =
      "SELECT pg_current_snapshot()::text || current_schemas(true)::text";

  private static final int FEW_RELATIONS = 50;

  // This runs for every plan. The sub-selects hide the binds, so that the server keeps one generic
  // plan, and OFFSET 0 keeps that to index lookups. Access method 403 is the B-tree.
  private static final String RELATIONS =
      """
      SELECT c.oid, ARRAY[schema, relname::text], relpages, relallvisible, reltuples, pg_table_is_visible(c.oid) IS TRUE,
        relispartition OR relhassubclass OR relkind <> 'i' AND (
          EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid OFFSET 0)
          OR EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass
                     AND refobjid = c.oid AND classid = 'pg_rewrite'::regclass OFFSET 0)),
        CASE WHEN relkind IN ('r', 'm') AND %1$s
          THEN coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int ELSE relpages END,
        relkind = 'i', relam = 403, CASE WHEN relkind = 'i' AND (%1$s OR relnatts > 1) THEN pg_get_indexdef(c.oid) END,
        current_setting('planfacts.server', true), %2$s
      FROM unnest((SELECT ?::name[])) AS wanted, LATERAL (
        SELECT oid, relname, relnamespace, (parse_ident(relnamespace::regnamespace::text))[1] AS schema, relpages,
          relallvisible, reltuples, relispartition, relhassubclass, relkind, relam, relnatts
        FROM pg_class WHERE relname = wanted OFFSET 0) AS c
      WHERE schema = ANY ((SELECT ?::text[])::text[]) OR relnamespace = pg_my_temp_schema()
      """;
  private static final String IN_BRIEF = RELATIONS.formatted(false, StandIn.IS_ONE);
  private static final String IN_DETAIL = RELATIONS.formatted(true, StandIn.IS_ONE);

  private final BaseConnection connection;
  private final String state;
  private final Estimates estimates;
  private final KeyStatistics statistics;
  private final Map<CatalogQuestion, Answer> answered = new HashMap<>();

  private record Answer(CatalogFacts facts, List<String> oids) {}

  private record Row(
      String oid,
      Name name,
      long pages,
      long allVisible,
      double rows,
      boolean onSearchPath,
      boolean hasAncestors,
      long presentPages,
      boolean isIndex,
      boolean isBtree,
      Optional<String> definition,
      Optional<String> serverKind,
      boolean inStandIn) {
    Relation relation(Ancestors ancestors) {
      return new Relation(
          name.schema(),
          name.name(),
          pages,
          allVisible,
          rows,
          presentPages,
          hasAncestors ? ancestors.namesOf(oid) : Ancestors.names(name, onSearchPath),
          ancestors.isEmptyPart(oid),
          isIndex
              ? Optional.of(new Relation.Index(isBtree, definition.map(IndexDefinition::parse)))
              : Optional.empty());
    }
  }

  public CatalogReader(BaseConnection connection) {
    this(connection, "");
  }

  private CatalogReader(BaseConnection connection, String state) {
    this.connection = connection;
    this.state = state;
    this.estimates = new Estimates(connection);
    this.statistics = new KeyStatistics(connection, estimates);
  }

  /**
   * A reader for a later plan, outside any transaction. If {@link #STATE} is as it was, nothing has
   * been committed since, and so the names and keys of a plain search need not be read again.
   */
  public CatalogReader in(String now) {
    CatalogReader next = new CatalogReader(connection, now);
    if (now.equals(state) && answered.size() <= FEW_RELATIONS) {
      answered.forEach(
          (question, answer) -> {
            CatalogFacts facts = answer.facts();
            if (!question.inDetail()
                && facts.content().hasRows()
                && facts.relations().stream().noneMatch(Relation::emptyPart)) {
              next.answered.put(question, answer);
            }
          });
    }
    return next;
  }

  /** Gathers the origin of a plan that this connection has just given for the statement. */
  public PlanOrigin origin(Plan plan, Sql sql, Optional<String> text, String json)
      throws SQLException {
    CatalogQuestion question = CatalogQuestion.of(plan, sql.text());
    Answer answer = answered.get(question);
    if (answer == null) {
      answer = read(question, sql);
      answered.put(question, answer);
    }
    CatalogFacts facts = answer.facts();
    if (facts.content() == TableContent.STAND_IN) {
      StandIn.requireIntact(
          connection,
          answer.oids().toArray(String[]::new),
          plan.nodes().stream().anyMatch(CatalogQuestion::estimatesARange));
    }
    List<IndexSearch> searches =
        new IndexSearches(
                plan,
                new Scans(plan, facts.relations()),
                estimates,
                statistics,
                !facts.content().hasRows())
            .all();
    return new PlanOrigin(
        sql.name(),
        sql.text(),
        sql.toString(),
        text,
        json,
        facts,
        searches,
        Optional.empty(),
        Optional.empty());
  }

  private Answer read(CatalogQuestion question, Sql sql) throws SQLException {
    Object schemas = question.schemas().toArray(String[]::new);
    Jdbc.Call<List<Row>> lookUp =
        () ->
            Records.list(
                connection,
                Row.class,
                question.inDetail() ? IN_DETAIL : IN_BRIEF,
                question.names().toArray(String[]::new),
                schemas);
    List<Row> rows = question.names().size() > FEW_RELATIONS ? byIndexes(lookUp) : lookUp.call();
    String version = connection.getMetaData().getDatabaseProductVersion().split(" ", -1)[0];
    String kind =
        rows.stream().findFirst().flatMap(Row::serverKind).map(known -> ", " + known).orElse("");
    boolean standIn = rows.stream().anyMatch(Row::inStandIn);
    CatalogFacts facts =
        new CatalogFacts(
            "PostgreSQL " + version + kind + (standIn ? ", a stand-in" : ""),
            sql.content(standIn),
            withAncestors(rows, question.sql()),
            TableFactsReader.read(
                connection, question.filtered(), question.schemas(), question.words()),
            question.fetchedFromHeap() ? Catalog.oldestSession(connection) : Optional.empty());
    return new Answer(facts, rows.stream().map(Row::oid).toList());
  }

  private List<Relation> withAncestors(List<Row> rows, String sql) throws SQLException {
    String[] oids = rows.stream().filter(Row::hasAncestors).map(Row::oid).toArray(String[]::new);
    Ancestors ancestors =
        oids.length == 0
            ? new Ancestors(Map.of(), "")
            : byIndexes(() -> Ancestors.of(connection, oids, sql));
    return rows.stream().map(row -> row.relation(ancestors)).toList();
  }

  /** With stale statistics on the catalogs, the planner would read one whole for each partition. */
  private <T> T byIndexes(Jdbc.Call<T> query) throws SQLException {
    return Subtransaction.run(
        connection,
        () -> {
          Jdbc.execute(
              connection,
              "SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = on; SET LOCAL jit = off");
          return query.call();
        });
  }
}
