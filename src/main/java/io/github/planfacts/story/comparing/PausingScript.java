package io.github.planfacts.story.comparing;

import io.github.planfacts.SetupException;
import io.github.planfacts.measure.builds.Build;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.ScriptSession;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.Variables;
import io.github.planfacts.story.format.Block;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import io.github.planfacts.story.measuring.StoryDirector;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.Failable;

/** A story's script on one server. It runs on a thread of its own, and waits at each measure. */
final class PausingScript implements StoryDirector.Audience, AutoCloseable {
  private static final Pattern LEAVES_ROWS =
      Pattern.compile(
          "(SET|RESET|SHOW|PREPARE|CHECKPOINT|ANALY[SZ]E|VACUUM|CREATE (UNIQUE )?INDEX|DROP INDEX)\\b.*");

  private final Build build;
  private final Database database;
  private final Variables variables;
  private final Options options;
  private final LoadNotices warnings = new LoadNotices(true);
  private final BlockingQueue<Supplier<Optional<Stop>>> reached = new LinkedBlockingQueue<>();
  private final Semaphore resumed = new Semaphore(0);
  private final Thread thread;
  private volatile boolean isAbandoned;
  private boolean rowsMayHaveChanged;
  private boolean skipsNextChange;
  private int sessions;

  /**
   * How the script is run.
   *
   * @param seedsRandom whether random() is to give every server the same values
   * @param hasScripts whether pgbench will use the database afterwards
   */
  record Options(StoryFile story, Variation variation, boolean seedsRandom, boolean hasScripts) {}

  /** A measure that the script has come to. */
  record Stop(
      String name,
      ScriptStatement statement,
      Block block,
      ScriptSession session,
      Variables variables) {}

  PausingScript(Build build, Options options) {
    this.build = build;
    this.options = options;
    this.database = build.server().createDatabase(Dataset.empty());
    this.variables = new Variables(options.variation().values());
    this.thread = new Thread(this::run, "planfacts-" + build.role());
    thread.setDaemon(true);
    thread.start();
  }

  Build build() {
    return build;
  }

  Database database() {
    return database;
  }

  List<String> warnings() {
    return warnings.lines();
  }

  /** Waits for the next measure. This is empty at the script's end. */
  Optional<Stop> next() {
    return Failable.call(reached::take).get();
  }

  /** Lets the script run the measured statement for good, and go on. */
  void resume(boolean statementWrites) {
    rowsMayHaveChanged = false;
    skipsNextChange = !statementWrites;
    resumed.release();
  }

  /** Since the last measure. */
  boolean rowsMayHaveChanged() {
    return rowsMayHaveChanged;
  }

  private void run() {
    try {
      StoryDirector.run(options.story(), options.variation(), variables, database, warnings, this);
      reached.add(Optional::empty);
    } catch (SetupException e) {
      reached.add(
          () -> {
            throw new SetupException(e.getMessage() + "\nThat was on the " + build.role() + ".", e);
          });
    } catch (RuntimeException | Error e) {
      reached.add(() -> ExceptionUtils.rethrow(e));
    }
  }

  @Override
  public boolean wantsEveryPlan() {
    return options.story().measures().isEmpty();
  }

  @Override
  public boolean usesDatabaseAfterwards() {
    return options.hasScripts();
  }

  /** Each session has a seed of its own, so that two do not draw the same values. */
  @Override
  public void onSession(ScriptSession session) throws SQLException {
    if (options.seedsRandom()) {
      session.query("SET seed = " + 1.0 / ++sessions);
    }
  }

  @Override
  public boolean measuresItself(
      String name, ScriptStatement statement, Block block, ScriptSession session) {
    Stop stop = new Stop(name, statement, block, session, variables);
    reached.add(() -> Optional.of(stop));
    resumed.acquireUninterruptibly();
    if (isAbandoned) {
      throw new SetupException("The comparison has ended.");
    }
    return true;
  }

  @Override
  public void onOtherStatement(ScriptStatement statement, String session) {
    rowsMayHaveChanged |= !skipsNextChange && !statement.is(LEAVES_ROWS);
    skipsNextChange = false;
  }

  /** Dropping the database ends whatever statement the script is in. */
  @Override
  public void close() {
    isAbandoned = true;
    resumed.release();
    database.close();
    Failable.run(thread::join);
  }
}
