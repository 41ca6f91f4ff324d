package io.github.planfacts.story.comparing;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.measure.PgbenchComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.measure.builds.Alignment;
import io.github.planfacts.measure.builds.Build;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.measure.builds.PlacedStatement;
import io.github.planfacts.measure.builds.Side;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.story.comparing.PausingScript.Stop;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import io.github.planfacts.story.measuring.Explain;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/** One variation of a story on all three servers, which keep in step from measure to measure. */
public final class Lockstep implements AutoCloseable {
  private static final Pattern OF_THE_SESSION =
      Pattern.compile(
          "(BEGIN|START|COMMIT|END|ROLLBACK|ABORT|SAVEPOINT|RELEASE|LOCK|DISCARD|SET|RESET|PREPARE|DEALLOCATE|DECLARE|FETCH|MOVE|CLOSE)\\b.*");

  private final BuildComparison builds;
  private final Variation variation;
  private final Configuration configuration;
  private final List<PausingScript> started = new ArrayList<>();
  private final PerServer<PausingScript> scripts;

  /** Starts the story, in a new database on each server. */
  public Lockstep(
      BuildComparison builds,
      StoryFile story,
      Variation variation,
      boolean hasScripts,
      Configuration configuration) {
    this.builds = builds;
    this.configuration = configuration;
    this.variation = variation;
    PerServer<Build> servers = builds.bench().builds();
    PausingScript.Options options =
        new PausingScript.Options(story, variation, Alignment.haveSameRandom(servers), hasScripts);
    this.scripts =
        servers.map(
            build -> {
              PausingScript script = new PausingScript(build, options);
              started.add(script);
              return script;
            });
  }

  /**
   * Runs the story to its end, and returns how many measures it had. Each is given to the claims in
   * its place.
   */
  public int compareMeasures(Consumer<QueryComparison> claims) throws SQLException {
    int measures = 0;
    for (Optional<PerServer<Stop>> stops = next(); stops.isPresent(); stops = next()) {
      PerServer<Stop> at = stops.get();
      Optional<Directive> measure = at.baseline().block().measure();
      boolean writes =
          measure.isPresent()
              ? measure.get().placing(() -> compare(at, claims))
              : compare(at, claims);
      scripts.all().forEach(script -> script.resume(writes));
      measures++;
    }
    return measures;
  }

  /** Runs pgbench in the databases that the story has left. */
  public void compareScripts(List<Pgbench> all, Consumer<PgbenchComparison> claims) {
    PerServer<Side> sides =
        scripts.map(
            script ->
                new Side(
                    script.build(),
                    script.database(),
                    PgSession.open(script.database().dataSource())));
    try {
      align(sides);
      for (Pgbench script : all) {
        Pgbench defined = script;
        for (Map.Entry<String, String> value : variation.values().entrySet()) {
          defined = defined.define(value.getKey(), value.getValue());
        }
        PgbenchComparison run = builds.compare(variation.label(script.toString()), defined, sides);
        claims.accept(run);
        run.leave();
      }
    } finally {
      sides.all().forEach(side -> side.db().close());
    }
  }

  /** What the baseline and the candidate warned of. */
  public List<String> warnings() {
    return Stream.of(scripts.baseline(), scripts.candidate())
        .flatMap(script -> script.warnings().stream())
        .distinct()
        .toList();
  }

  private Optional<PerServer<Stop>> next() {
    PerServer<Optional<Stop>> stops =
        Progress.during(
            "Running the story on three servers", () -> scripts.map(PausingScript::next));
    Optional<Stop> any = stops.all().stream().flatMap(Optional::stream).findFirst();
    if (stops.all().stream().map(stop -> stop.map(Stop::name)).distinct().count() > 1) {
      throw any.orElseThrow()
          .statement()
          .error(
              "not every server comes to this measure next, so it cannot be compared. Give each branch of an \\if the same measures.");
    }
    return any.map(found -> stops.map(Optional::orElseThrow));
  }

  /** Returns whether the statement writes. */
  private boolean compare(PerServer<Stop> stops, Consumer<QueryComparison> claims) {
    requireMeasurable(stops.baseline().statement());
    PerServer<Side> sides =
        scripts.zip(
            stops,
            (script, stop) ->
                new Side(
                    script.build(),
                    script.database(),
                    Failable.call(() -> PgSession.borrowing(stop.session().connection()))));
    align(sides);
    // A variable may hold a value of chance, which has to be the same for all.
    boolean isRepeatable = stops.map(stop -> stop.statement().text()).isRepeatable();
    PerServer<Stop> taken = stops.map(stop -> isRepeatable ? stop : stops.baseline());
    String name = variation.label(stops.baseline().name());
    PerServer<Explain> explains =
        taken.map(stop -> new Explain(stop.statement(), name, stop.session()));
    PerServer<Sql> statements =
        taken.zip(
            explains, (stop, explain) -> stop.block().evicting(explain.sql(), stop.variables()));
    QueryComparison query =
        builds.compare(
            name, sides.zip(statements, PlacedStatement::new), explains.baseline().executes());
    claims.accept(query);
    query.leave();
    return query.soFar().observed().running().writes();
  }

  private void align(PerServer<Side> sides) {
    builds
        .bench()
        .alignment()
        .align(
            sides,
            scripts.all().stream().anyMatch(PausingScript::rowsMayHaveChanged),
            configuration);
  }

  private static void requireMeasurable(ScriptStatement statement) {
    if (statement.isFollowedByRows() || statement.is(OF_THE_SESSION)) {
      throw statement.error(
          "this cannot be run by itself again and again. To compare a whole transaction, put it in a pgbench script. To compare a load, copy from a table or a file on the server.");
    }
  }

  @Override
  public void close() {
    started.forEach(PausingScript::close);
  }
}
