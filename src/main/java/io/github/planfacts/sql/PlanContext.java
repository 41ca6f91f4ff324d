package io.github.planfacts.sql;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.standin.StandIn;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the catalogs say about some plans, taken while their session is at hand. */
record PlanContext(
    String server,
    boolean standIn,
    List<Origin.Relation> relations,
    List<Origin.Index> indexes,
    Optional<String> oldestSession) {
  private static final int TABLES_DIAGNOSED = 20;
  private static final int FEW_RELATIONS = 50;
  private static final Pattern RANGE = Pattern.compile(" (~?[<>]=?~?|!?~~?\\*?|\\^@) ");

  // This runs for every plan. The sub-select hides the bind, so that the server keeps one generic
  // plan, and OFFSET 0 keeps that to index lookups. Access method 403 is the B-tree.
  private static final String RELATIONS =
      """
      SELECT c.oid, (SELECT nspname FROM pg_namespace n WHERE n.oid = relnamespace), relname, relpages,
        relallvisible, reltuples, pg_table_is_visible(c.oid),
        relispartition OR relhassubclass OR relkind <> 'i' AND (
          EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid OFFSET 0)
          OR EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass
                     AND refobjid = c.oid AND classid = 'pg_rewrite'::regclass OFFSET 0)),
        CASE WHEN relkind = 'i' THEN (SELECT indpred IS NOT NULL FROM pg_index WHERE indexrelid = c.oid) END,
        CASE WHEN relam = 403 THEN pg_get_indexdef(c.oid, 1, false) END,
        current_setting('planfacts.server', true), (SELECT %s)
      FROM unnest((SELECT ?::name[])) AS wanted, LATERAL (
        SELECT oid, relname, relnamespace, relpages, relallvisible, reltuples, relispartition,
          relhassubclass, relkind, relam
        FROM pg_class WHERE relname = wanted OFFSET 0) AS c
      """
          .formatted(StandIn.IS_ONE);

  private static final String INDEXES =
      """
      SELECT nspname || '.' || t.relname, i.relname, coalesce(quote_ident(attname), ''),
        coalesce(format_type(atttypid, NULL), ''), coalesce(pg_get_expr(indpred, indrelid), ''), indisvalid
      FROM pg_index JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid
        JOIN pg_namespace n ON n.oid = t.relnamespace
        LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
      WHERE t.relname = ANY (?::name[]) ORDER BY 2
      """;

  private record Row(
      String oid,
      Origin.Relation relation,
      boolean hasFamily,
      @Nullable String serverKind,
      boolean inStandIn) {}

  /** The SQL is searched for the names of views. */
  static PlanContext of(Connection connection, List<Plan> plans, String sql) throws SQLException {
    List<PlanNode> nodes = plans.stream().flatMap(plan -> plan.nodes().stream()).toList();
    String[] names =
        nodes.stream()
            .flatMap(node -> Stream.concat(node.relation().stream(), node.index().stream()))
            .distinct()
            .toArray(String[]::new);
    // With one relation that always exists, the server's kind comes along.
    String[] wanted = names.length == 0 ? new String[] {"pg_class"} : names;
    Jdbc.Call<List<Row>> lookUp =
        () -> Jdbc.list(connection, PlanContext::row, RELATIONS, (Object) wanted);
    List<Row> rows = names.length > FEW_RELATIONS ? byIndexes(connection, lookUp) : lookUp.call();
    String version = connection.getMetaData().getDatabaseProductVersion().split(" ", -1)[0];
    String kind =
        rows.stream().findFirst().map(Row::serverKind).map(known -> ", " + known).orElse("");
    boolean standIn = rows.stream().anyMatch(Row::inStandIn);
    if (standIn) {
      StandIn.requireIntact(
          connection,
          rows.stream().map(Row::oid).toArray(String[]::new),
          nodes.stream().anyMatch(PlanContext::estimatesARange));
      kind += ", a stand-in";
    }
    boolean fetchedFromHeap =
        nodes.stream().anyMatch(node -> node.number("Heap Fetches").orElse(0) > 0);
    return new PlanContext(
        "PostgreSQL " + version + kind,
        standIn,
        withFamilies(connection, rows, sql),
        indexes(connection, nodes),
        fetchedFromHeap ? Catalog.oldestSession(connection) : Optional.empty());
  }

  Plan describe(Plan plan, Sql sql, String text, String json) {
    new Origin(
            sql.name(),
            sql.text(),
            sql.toString(),
            text,
            json,
            server,
            standIn,
            relations,
            indexes,
            oldestSession)
        .attachTo(plan);
    return plan;
  }

  /** A join does too, since a merge join is weighed for it. */
  private static boolean estimatesARange(PlanNode node) {
    return node.text("Join Type").isPresent()
        || Stream.of("Filter", "Index Cond", "Recheck Cond")
            .flatMap(key -> node.text(key).stream())
            .anyMatch(RANGE.asPredicate());
  }

  private static Row row(ResultSet row) throws SQLException {
    return new Row(
        row.getString(1),
        new Origin.Relation(
            row.getString(2),
            row.getString(3),
            row.getLong(4),
            row.getLong(5),
            row.getDouble(6),
            Families.names(row.getString(2), row.getString(3), row.getBoolean(7)),
            false,
            row.getBoolean(9),
            Objects.toString(row.getString(10), "")),
        row.getBoolean(8),
        row.getString(11),
        row.getBoolean(12));
  }

  private static List<Origin.Relation> withFamilies(
      Connection connection, List<Row> rows, String sql) throws SQLException {
    String[] oids = rows.stream().filter(Row::hasFamily).map(Row::oid).toArray(String[]::new);
    if (oids.length == 0) {
      return rows.stream().map(Row::relation).toList();
    }
    Families families = byIndexes(connection, () -> Families.above(connection, oids, sql));
    return rows.stream()
        .map(row -> row.hasFamily() ? families.complete(row.oid(), row.relation()) : row.relation())
        .toList();
  }

  /** With stale statistics on the catalogs, the planner would read one whole for each partition. */
  private static <T> T byIndexes(Connection connection, Jdbc.Call<T> query) throws SQLException {
    Sql conditions =
        Sql.of("SELECT")
            .with("enable_seqscan", "off")
            .with("enable_indexscan", "on")
            .with("jit", "off");
    return Scope.run(connection, conditions, scope -> query.call());
  }

  private static List<Origin.Index> indexes(Connection connection, List<PlanNode> nodes)
      throws SQLException {
    String[] tables =
        nodes.stream()
            .filter(node -> node.text("Filter").isPresent())
            .flatMap(node -> node.relation().stream())
            .distinct()
            .limit(TABLES_DIAGNOSED)
            .toArray(String[]::new);
    return tables.length == 0
        ? List.of()
        : Jdbc.list(
            connection,
            row ->
                new Origin.Index(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5),
                    row.getBoolean(6)),
            INDEXES,
            (Object) tables);
  }
}
