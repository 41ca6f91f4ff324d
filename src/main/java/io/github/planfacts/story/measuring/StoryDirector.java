package io.github.planfacts.story.measuring;

import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.script.Director;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.ScriptComment;
import io.github.planfacts.server.script.ScriptLoader;
import io.github.planfacts.server.script.ScriptSession;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.SourceLine;
import io.github.planfacts.server.script.Variables;
import io.github.planfacts.story.format.Block;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows a story's directives while its script runs, and measures the statements that they mark.
 */
public final class StoryDirector implements Director {
  // Statements run one at a time, so a wait for another of the story's sessions would never end.
  private static final Map<String, String> SETTINGS = Map.of("lock_timeout", "10s");

  private final StoryFile story;
  private final Variation variation;
  private final Audience audience;
  private final Set<String> names = new HashSet<>();
  private Block block = Block.EMPTY;
  private String session = "main";

  /** Is given each measure as soon as it is taken. */
  public interface Audience {
    /** Whether an EXPLAIN is measured even without a directive. */
    default boolean wantsEveryPlan() {
      return false;
    }

    /** Runs the statement, and gives what EXPLAIN said. */
    default Explained take(Explain explain, Block block, ScriptSession session)
        throws SQLException {
      return explain.run(false);
    }

    /**
     * Is offered any measured statement first, and tells whether it dealt with the measure. The
     * statement then runs as if it had none.
     */
    default boolean measuresItself(
        String name, ScriptStatement statement, Block block, ScriptSession session) {
      return false;
    }

    default void onSession(ScriptSession session) throws SQLException {}

    /** Hears each directive of the branches that run, before its statement. */
    default void onDirective(Directive directive) {}

    /**
     * Whether other sessions will follow the story, and need the settings that it gave its
     * database.
     */
    default boolean usesDatabaseAfterwards() {
      return false;
    }

    default void onOtherStatement(ScriptStatement statement, String session) {}

    default void onMeasured(Measured measured, Block block, ScriptSessions sessions)
        throws SQLException {}
  }

  private StoryDirector(StoryFile story, Variation variation, Audience audience) {
    this.story = story;
    this.variation = variation;
    this.audience = audience;
  }

  /** Runs the story's script in this database. */
  public static void run(
      StoryFile story,
      Variation variation,
      Variables variables,
      Database database,
      LoadNotices notices,
      Audience audience) {
    StoryDirector director = new StoryDirector(story, variation, audience);
    try (ScriptLoader loader = new ScriptLoader(database.dataSource(SETTINGS), notices, director)) {
      loader.read(story.path(), variables);
      director.block.requireEmptyAtEnd();
      if (audience.usesDatabaseAfterwards()) {
        loader.renewSession();
      }
    } catch (SQLException e) {
      throw SetupErrors.of("Could not run " + story.path(), e);
    }
  }

  @Override
  public void onComment(ScriptComment comment) {
    Directive.of(comment).ifPresent(this::follow);
  }

  private void follow(Directive directive) {
    if (!directive.place().file().equals(story.path())) {
      throw directive.error(
          "An included file cannot have directives. Move them to " + story.path() + ".");
    }
    session =
        directive.is(Keyword.SESSION) ? directive.argument(0).toLowerCase(Locale.ROOT) : session;
    block = block.with(directive);
    audience.onDirective(directive);
  }

  @Override
  public void onSession(ScriptSession opened) throws SQLException {
    audience.onSession(opened);
  }

  @Override
  public String sessionName() {
    return session;
  }

  @Override
  public void onOtherStatement(ScriptStatement statement) {
    block.requireEmpty(
        "The statement in line %s cannot be measured. %s"
            .formatted(
                statement.place().line(),
                Explain.hasPlan(statement)
                    ? "Its rows are needed, and EXPLAIN gives none. Run it twice: once measured, and once for its rows."
                    : "Only a query or a change of rows has a plan. The command compare can time any other."));
    audience.onOtherStatement(statement, session);
  }

  @Override
  public boolean run(ScriptStatement statement, ScriptSessions sessions) throws SQLException {
    Optional<String> name =
        block.measure().map(this::newName).or(() -> nameOfPlainExplain(statement));
    if (name.isPresent()
        && audience.measuresItself(name.get(), statement, block, sessions.named(session))) {
      block = Block.EMPTY;
      return false;
    }
    if (name.isEmpty() || !Explain.hasPlan(statement)) {
      return false;
    }
    Explain explain = new Explain(statement, variation.label(name.get()), sessions.named(session));

    Block taken = block;
    block = Block.EMPTY;
    Explained explained = audience.take(explain, taken, sessions.named(session));
    audience.onMeasured(
        new Measured(name.get(), statement.place(), explain.sql(), session, explained),
        taken,
        sessions);
    sessions.named(session).query(""); // Ends the snapshot of any query that the audience ran.
    return true;
  }

  private String newName(Directive measure) {
    if (!names.add(measure.argument(0))) {
      throw measure.error("An earlier measure has this name. Give each a name of its own.");
    }
    return measure.argument(0);
  }

  private Optional<String> nameOfPlainExplain(ScriptStatement statement) {
    if (!audience.wantsEveryPlan() || !statement.outline().startsWith("EXPLAIN")) {
      return Optional.empty();
    }
    SourceLine place = statement.place();
    String first =
        (place.file().equals(story.path()) ? "" : place.file().getFileName() + ", ")
            + "line "
            + place.line();
    String name = first;
    for (int n = 2; !names.add(name); n++) {
      name = first + " (" + n + ")";
    }
    return Optional.of(name);
  }
}
