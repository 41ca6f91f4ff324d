package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.server.sizes.Collation;
import io.github.planfacts.server.sizes.FakedRelation;
import io.github.planfacts.server.sizes.SizeFile;
import io.github.planfacts.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** One statement's tables at a size, inside a trial. All of it takes a superuser. */
public final class Sizing {

  /**
   * SQL that is true for the planner's settings. A category's name is translated, so a member
   * stands for it.
   */
  public static final String IS_PLANNERS =
      "category IN (SELECT category FROM pg_settings WHERE name IN ('enable_seqscan', 'seq_page_cost', 'geqo', 'join_collapse_limit'))";

  /** A setting that the session or the statement has made wins over production's. */
  private static final String SETTINGS =
      """
      SELECT set_config(name, value, true) FROM unnest(?::text[], ?::text[]) AS own(name, value) JOIN pg_settings USING (name)
      WHERE setting <> value AND context = 'user' AND source NOT IN ('session', 'client')
        AND (%s OR name ~ 'work_mem|hash_mem|parallel')
      """
          .formatted(IS_PLANNERS);

  private static final double FEWEST_OF_PRODUCTION = 10_000;
  private static final double FEW_VALUES = 20;
  private static final String GUESSED =
      "Assumed to pass many rows, which an export would tell for sure: the conditions on ";

  private final BaseConnection connection;
  private final SizeSource source;
  private final AssumedRows assumedRows;
  private final RowsAtHand atHand;
  private final List<TestTable> tables;
  private final Set<String> notes = new LinkedHashSet<>();
  private List<Layout.Column> columns = List.of();
  private Map<Name, Guess> guesses = Map.of();
  private @Nullable List<FakedRelation> relations;

  /** Reads the tables from the catalog, and changes nothing yet. */
  Sizing(
      BaseConnection connection,
      SizeSource source,
      AssumedRows assumedRows,
      RowsAtHand atHand,
      List<Long> oids)
      throws SQLException {
    this.atHand = atHand;
    this.assumedRows = assumedRows;
    this.connection = connection;
    this.source = source;
    this.tables = TestSchema.read(connection, oids);
    RealData.refuse(connection, source, tables);
    source.remark().ifPresent(notes::add);
    if (source.file().isPresent()) {
      compareWith(source.file().get());
    }
  }

  /** Takes production's planner settings, which any role may. */
  public static void takeSettings(Connection connection, SizeSource source) throws SQLException {
    Map<String, String> settings = source.file().map(SizeFile::settings).orElse(Map.of());
    try {
      if (!settings.isEmpty()) {
        Jdbc.texts(
            connection,
            SETTINGS,
            settings.keySet().toArray(String[]::new),
            settings.values().toArray(String[]::new));
      }
    } catch (SQLException e) {
      throw "22023".equals(e.getSQLState())
          ? new SQLException(
              "this server does not take a setting in "
                  + source.file().orElseThrow().path()
                  + ". Correct its line. "
                  + e.getMessage(),
              e)
          : e;
    }
  }

  private void compareWith(SizeFile file) throws SQLException {
    if (tables.stream().noneMatch(table -> file.relations().containsKey(table.name()))) {
      Optional<String> misfit = file.misfit(connection);
      if (misfit.isPresent()) {
        throw new SetupException(misfit.get());
      }
    }
    if (file.relations().values().stream().allMatch(size -> size.rows() < FEWEST_OF_PRODUCTION)) {
      notes.add(
          "No table in %s has 10,000 rows, so hardly any plan can be slow. Check that it is an export of production, after ANALYZE."
              .formatted(file));
    }
    int version = connection.getMetaData().getDatabaseMajorVersion();
    if (version != file.majorVersion()) {
      notes.add(
          "Production runs PostgreSQL %s and this server %s, whose planner may choose otherwise."
              .formatted(file.majorVersion(), version));
    }
    String own = Collation.of(connection).language();
    file.locale()
        .filter(locale -> !locale.language().equals(own))
        .ifPresent(
            locale ->
                notes.add(
                    "Production's locale is %s and this database's %s, so an index may serve LIKE or ORDER BY in only one of them. Create the test database with production's. For one that planfacts makes, use -Dplanfacts.locale=%s."
                        .formatted(
                            locale.locale(), own, locale.sortsByBytes() ? "C" : locale.locale())));
  }

  /** Writes the statistics, and returns the tables and their indexes at the sizes to give them. */
  public List<FakedRelation> write() throws SQLException {
    StatisticsWriter writer = new StatisticsWriter(connection);
    if (relations != null) {
      write(writer);
      return relations;
    }
    Layout layout = new LayoutBuilder(source, assumedRows, atHand).of(tables);
    columns =
        source.file().isEmpty() || writer.canRead(layout.columns())
            ? layout.columns()
            : readable(layout.columns(), writer);
    guesses = layout.guesses();
    write(writer);
    relations =
        FakedRelation.read(connection, tables.stream().map(TestTable::oid).toList()).stream()
            .flatMap(
                relation -> Stream.ofNullable(layout.sizes().get(relation.oid())).map(relation::at))
            .toList();
    notes.addAll(layout.notes());
    return relations;
  }

  private void write(StatisticsWriter writer) throws SQLException {
    SearchOperators.takeForRare(connection, tables, columns);
    writer.write(tables, columns);
  }

  private List<Layout.Column> readable(List<Layout.Column> all, StatisticsWriter writer)
      throws SQLException {
    List<Layout.Column> readable = new ArrayList<>();
    for (Layout.Column column : all) {
      if (!column.statistics().hasValues() || writer.canRead(List.of(column))) {
        readable.add(column);
      } else {
        readable.add(column.with(column.statistics().withoutValues()));
        notes.add(
            "The file's values of %s.%s do not fit its type here, so they are left out."
                .formatted(column.relation(), column.name()));
      }
    }
    return readable;
  }

  /** Gives a plan that was made at this size the words that say so. */
  public Plan labelled(Plan plan, Sql sql, Replanner replanner) throws SQLException {

    AssumedPlan assumed = new AssumedPlan(plan, Tokens.of(sql.text()), tables, columns, guesses);
    PlanOrigin.Sized sized =
        new PlanOrigin.Sized(
            source.file().isEmpty(),
            notesOn(assumed, replanner),
            assumed.matches(source.shape()),
            assumed.offsets(),
            assumed);
    return plan.from(plan.origin().orElseThrow().at(source.label(), sized));
  }

  private List<String> notesOn(AssumedPlan assumed, Replanner replanner) throws SQLException {
    Plan plan = assumed.plan();
    Set<Name> sized = tables.stream().map(TestTable::name).collect(Collectors.toSet());
    Optional<Name> unsized =
        StatementTables.scannedBy(plan).filter(name -> !sized.contains(name)).findFirst();
    if (unsized.isPresent()) {
      throw new SetupException(
          "The plan reads %s, which was given no size, since the plan for these binds leaves it out. Use binds that reach it."
              .formatted(unsized.get()));
    }
    requireNoUseForHiddenIndexes(plan);
    List<String> all = new ArrayList<>(notes);
    if (source.file().isPresent()) {
      all.addAll(
          new SkewedColumns(connection, source.file().get(), columns).notesOn(plan, replanner));
      all.addAll(new RareRows(assumed).unsettledRanges());
    }
    String guessed = source.file().isEmpty() ? guessedIn(plan) : "";
    if (!guessed.isEmpty()) {
      all.add(GUESSED + guessed + ".");
    }
    if (source.file().isEmpty()
        && comparesPatterns(plan)
        && Collation.of(connection).sortsByBytes()) {
      all.add(
          "This database sorts as C does, where a plain index serves LIKE 'x%'. If production has a language's locale, create the test database with that.");
    }
    return all;
  }

  /** An index of an unknown method takes no size, so the planner is not shown it. */
  private void requireNoUseForHiddenIndexes(Plan plan) {
    Set<String> conditions =
        plan.nodes().stream()
            .flatMap(
                node ->
                    Stream.concat(
                        node
                            .conditions(
                                Qual.FILTER, Qual.JOIN_FILTER, Qual.HASH_COND, Qual.MERGE_COND)
                            .stream(),
                        ExpressionList.SORT_KEY.of(node).stream()))
            .collect(Collectors.toSet());
    for (TestTable table : tables) {
      for (TestTable.Index index : table.indexes()) {
        if (index.isHidden() && conditions.stream().anyMatch(text -> table.mayServe(index, text))) {
          throw new SetupException(
              "The index %s may serve this statement, and planfacts cannot give a size to one of the method %s. Judge the statement on realistic rows."
                  .formatted(index.name(), index.method()));
        }
      }
    }
  }

  /** Whether a note is news. The others only repeat what assumed sizes are. */
  public static boolean isForTheConsole(String note) {
    return !note.startsWith("Assumed to be large") && !note.startsWith(GUESSED);
  }

  /** The filtered columns for which a rare value in production would give another plan. */
  private String guessedIn(Plan plan) {
    Set<List<String>> fewValued =
        columns.stream()
            .filter(
                column ->
                    column.statistics().distinctAmong(column.rows()) <= FEW_VALUES
                        && column.rows() >= FEWEST_OF_PRODUCTION)
            .map(column -> List.of(column.relation().name(), column.name()))
            .collect(Collectors.toSet());
    Set<String> guessed = new LinkedHashSet<>();
    for (PlanNode scan : plan.scans()) {
      for (Clause clause : scan.clauses(Qual.FILTER)) {
        boolean isRangeOrNull = clause.operator().matches("[<>]=?|IS (NOT )?NULL");
        clause
            .tree()
            .columns()
            .filter(
                column ->
                    isRangeOrNull
                        || fewValued.contains(List.of(scan.relation().orElse(""), column)))
            .forEach(guessed::add);
      }
    }
    return guessed.stream().limit(5).collect(Collectors.joining(", "));
  }

  /** Gives the statement's shape under a change of the statistics, which it then undoes. */
  @FunctionalInterface
  public interface Replanner {
    String shapeAfter(Jdbc.Call<?> change) throws SQLException;
  }

  private static boolean comparesPatterns(Plan plan) {
    return plan.nodes().stream()
        .flatMap(node -> node.scanClauses().stream())
        .anyMatch(
            clause ->
                clause.operator().equals("~~")
                    && !startsWithWildcard(Tokens.ofServer(clause.sql())));
  }

  private static boolean startsWithWildcard(Tokens like) {
    Token pattern = like.get(like.find(0, Set.of("~~")) + 1);
    return pattern.is(Token.Kind.STRING) && pattern.value().matches("(?s)[%_].*");
  }
}
