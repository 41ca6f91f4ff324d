package io.github.planfacts.story.format;

import io.github.planfacts.server.script.Variables;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The directives above one statement, without those that are about the whole story or a session.
 */
public record Block(List<Directive> directives) {
  public static final Block EMPTY = new Block(List.of());

  public Block with(Directive next) {
    // An answer is about the whole story too, unless there is a when to decide about it.
    boolean isFreeAnswer = next.is(Keyword.ANSWER) && all(Keyword.WHEN).isEmpty();
    return next.keyword().isHeading() || next.is(Keyword.SESSION) || isFreeAnswer
        ? this
        : new Block(Stream.concat(directives.stream(), Stream.of(next)).toList());
  }

  public List<Directive> all(Keyword keyword) {
    return directives.stream().filter(directive -> directive.is(keyword)).toList();
  }

  /** The statement in the cache states that its directives ask for. */
  public Sql evicting(Sql statement, Variables variables) {
    Sql sql = statement;
    for (Directive evict : all(Keyword.EVICT)) {
      sql =
          sql.evicting(
              variables.substituted(evict.argument(0)),
              Eviction.valueOf(evict.argument(1).toUpperCase(Locale.ROOT)));
    }
    return sql;
  }

  /** Checks that each directive has its place, and returns the {@code measure} if there is any. */
  public Optional<Directive> measure() {
    List<Directive> measures = all(Keyword.MEASURE);
    if (measures.size() > 1) {
      throw measures
          .get(0)
          .error(
              "No statement follows this measure before the next one. Give each measure a statement.");
    }
    if (measures.isEmpty() && !directives.isEmpty()) {
      throw directives
          .get(0)
          .error(
              "This is about the statement below it, which is not measured. Directives go above their statement, under a line such as '--@ measure lookup'.");
    }
    Optional<Directive> idleWhen = Optional.empty();
    boolean isUnderWhen = false;
    for (Directive directive : directives) {
      if (directive.is(Keyword.WHEN)) {
        requireNone(idleWhen);
        idleWhen = Optional.of(directive);
        isUnderWhen = true;
      } else if (directive.is(Keyword.EVICT) && isUnderWhen) {
        throw directive.error("A when decides about claims alone. Put evict above it.");
      } else if (!directive.is(Keyword.MEASURE)) {
        idleWhen = Optional.empty();
      }
    }
    requireNone(idleWhen);
    return measures.stream().findFirst();
  }

  private static void requireNone(Optional<Directive> idleWhen) {
    if (idleWhen.isPresent()) {
      throw idleWhen
          .get()
          .error(
              "No claim follows this when. Put it above its claims, and join two conditions with AND.");
    }
  }

  /** Fails if directives are left that no statement can take. */
  public void requireEmpty(String why) {
    if (!directives.isEmpty()) {
      throw directives.get(0).error(why);
    }
  }

  public void requireEmptyAtEnd() {
    requireEmpty(
        "No statement follows this directive. Put it above the statement that it is about.");
  }
}
