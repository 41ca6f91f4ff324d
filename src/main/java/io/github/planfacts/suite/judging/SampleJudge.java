package io.github.planfacts.suite.judging;

import io.github.planfacts.audit.judging.AuditResult;
import io.github.planfacts.audit.judging.Request;
import io.github.planfacts.audit.judging.StatementAudit;
import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.AutoExplain;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.SizingSeries;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.sql.statement.SampleBinds;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.StatementKind;
import io.github.planfacts.sql.trial.Trial;
import io.github.planfacts.suite.recording.RecordedStatement;
import io.github.planfacts.suite.recording.Sample;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Judges one execution. It either gives a verdict or throws. */
final class SampleJudge {
  /** Here an index may serve one value and not the next. A view may hide any of these. */
  private static final String VALUES_MATTER =
      """
      SELECT FROM pg_class c WHERE oid >= 16384 AND strpos(lower(?), lower(relname)) > 0
        AND (relkind = 'v' OR (relhassubclass AND relkind IN ('r', 'p'))
          OR EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND (indpred IS NOT NULL OR indexprs IS NOT NULL)))
      """;

  /** Before 18 the server does not report its search path. */
  private static final String PATH_IS_UNSURE =
      """
      SELECT current_setting('server_version_num')::int < 180000
        AND EXISTS (SELECT FROM pg_proc p WHERE oid >= 16384 AND prosrc ~* '(\\mset\\s+(local\\s+|session\\s+)?|set_config\\s*\\(\\W*)search_path'
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'))
        AND EXISTS (SELECT FROM pg_class WHERE relname = ANY (?::name[]) GROUP BY relname HAVING count(*) > 1)
      """;

  private static final String IDENTITY =
      "SELECT (pg_identify_object('pg_class'::regclass, to_regclass(?), 0)).identity";

  private final Optional<SizeSource> sizes;
  private final Map<RecordedStatement, Set<String>> probedPlans = new HashMap<>();
  private final Map<RecordedStatement, String> tables = new HashMap<>();

  SampleJudge(Configuration configuration) {
    this.sizes =
        switch (configuration.sizes()) {
          case "actual" -> Optional.empty();
          case "assumed" -> Optional.of(source(Sizes.assumed()));
          default -> Optional.of(source(Sizes.read(SettingValues.path(configuration.sizes()))));
        };
  }

  private static SizeSource source(Sizes sizes) {
    return sizes.source().copyingRealData();
  }

  /** What the statements are judged at, in words. */
  String sizes() {
    return sizes.map(SizeSource::label).orElse("the rows at hand");
  }

  /** Why the file of sizes is not for this database, if it is not. */
  Optional<String> misfit(Session session) {
    return sizes
        .flatMap(SizeSource::file)
        .flatMap(file -> session.lend(Sql.of("SELECT"), file::misfit));
  }

  /** The statement's first table with its schema, once a sample of it has been judged. */
  Optional<String> firstTable(RecordedStatement statement) {
    return Optional.ofNullable(tables.get(statement));
  }

  AuditResult judge(Session session, SizingSeries series, Sample sample) {
    if (sample.novelty() != Sample.Novelty.SHAPE && !valuesMatter(session, sample)) {
      return AuditResult.none();
    }
    if (StatementKind.of(sample.sql()) == StatementKind.CALL) {
      return AuditResult.unjudged(
          "A CALL or a DO has no plan, and the statements inside it are not seen.");
    }
    if (hasAnUnseenRole(session, sample)) {
      return AuditResult.unjudged(
          "Its session has taken a role by other means than SET ROLE or set_config, so the audit does not know which.");
    }
    Sql sql = query(session, sample.sql());
    Plan probe = probe(session, sql);
    Set<String> plans = probedPlans.computeIfAbsent(sample.statement(), any -> new HashSet<>());
    if (sample.novelty() == Sample.Novelty.LATE_VALUE && plans.contains(probe.shape())) {
      return AuditResult.none();
    }
    if (mayMeanOtherTables(session, sql, probe)) {
      return AuditResult.unjudged(
          "A function of this database sets the search path, so the audit cannot tell which schema's table it means. Use SET search_path, or PostgreSQL 18.");
    }
    // It is asked for now, since a later test may turn the statement into an N+1.
    StatementText.firstTable(StatementText.shown(sql.text()))
        .flatMap(written -> answer(session, sql, IDENTITY, written))
        .ifPresent(table -> tables.put(sample.statement(), table));
    AuditResult verdict = examine(session, series, sql, probe, sample.isPlainInsert());
    if (verdict.findings().stream()
        .anyMatch(item -> item.cause().equals(Cause.DEEP_OFFSET.label()))) {
      // Whoever accepts the offset has not accepted that the first page is slow as well.
      verdict =
          verdict.plus(examine(session, series, SampleBinds.withoutOffsets(sql), probe, false));
    }
    plans.add(probe.shape());
    return verdict;
  }

  private AuditResult examine(
      Session session, SizingSeries series, Sql sql, Plan probe, boolean isPlainInsert) {
    if (isPlainInsert
        ? PlainWork.isInsert(session, probe)
        : PlainWork.isKeyLookup(session, sql, probe)) {
      return AuditResult.none();
    }
    if (SampleBinds.lacksFilterValue(sql)) {
      return AuditResult.unjudged(
          "It searches by a value that was bound as a stream or a large object, which cannot be read again.");
    }
    // A row that is inserted a second time would collide with itself.
    Optional<SizeSource> at =
        isPlainInsert ? sizes.or(() -> Optional.of(source(Sizes.assumed()))) : sizes;
    return StatementAudit.of(
        session,
        at.map(
                source ->
                    SampleBinds.withSelectivePatterns(sql)
                        .under(sql.conditions().withSizes(source.in(series))))
            .orElse(sql),
        Request.RECORDED);
  }

  private static boolean hasAnUnseenRole(Session session, Sample sample) {
    return !sample.isSuperuser()
        && !sample.sql().conditions().settings().containsKey("role")
        && session.lend(sample.sql(), AutoExplain::isSuperuser);
  }

  private static boolean mayMeanOtherTables(Session session, Sql sql, Plan probe) {
    Object tables =
        probe.nodes().stream().flatMap(node -> node.relation().stream()).toArray(String[]::new);
    return !sql.conditions().settings().containsKey("search_path")
        && session.lend(sql, connection -> Jdbc.isTrue(connection, PATH_IS_UNSURE, tables));
  }

  /** The part of the statement that has a plan. */
  private static Sql query(Session session, Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    String text =
        InnerQuery.refreshedView(tokens)
            .flatMap(view -> answer(session, sql, "SELECT pg_get_viewdef(?::regclass)", view))
            .map(SqlText::withoutPlaceholders)
            .orElseGet(() -> InnerQuery.of(tokens).text());
    return Sql.of(text, sql.binds().toArray()).under(sql.conditions());
  }

  /**
   * The plan on the rows at hand, by whichever indexes can serve it. It is quick to make, and fails
   * at once on a table that a test has locked.
   */
  private static Plan probe(Session session, Sql sql) {
    Sql probed = impatient(sql).with("enable_seqscan", "off").with("transaction_read_only", "on");
    return session.lend(
        sql, connection -> Trial.ofPlan(connection, probed, trial -> Explainer.bare(trial, sql)));
  }

  private static Sql impatient(Sql sql) {
    return sql.with("lock_timeout", "200ms");
  }

  private static Optional<String> answer(Session session, Sql about, String question, String bind) {
    Sql sql = Sql.of(question, bind).under(impatient(about).conditions());
    return Optional.ofNullable(session.rowsAsText(sql, EvidenceListener.NONE).get(0).get(0));
  }

  private static boolean valuesMatter(Session session, Sample sample) {
    RecordedStatement statement = sample.statement();
    if (statement.valuesMayMatter()
        && !statement.valuesAreKnownToMatter()
        && !sample.valuesChoosePlan()) {
      statement.setValuesMatter(
          !session
              .rowsAsText(Sql.of(VALUES_MATTER, statement.text()), EvidenceListener.NONE)
              .isEmpty());
    }
    return statement.valuesMayMatter();
  }
}
