package io.github.planfacts.story.format;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The SQL of a directive, which the server evaluates over the measures. */
public record Condition(Directive directive, Tokens tokens) {
  /** A column of a measure that the SQL names. */
  public record Reference(String measure, String column) {
    @Override
    public String toString() {
      return measure + "." + column;
    }
  }

  public static Condition of(Directive directive, String sql) {
    Tokens tokens = Tokens.ofServer(sql);
    boolean isOneExpression =
        !tokens.endsOpen()
            && tokens.endOfStatement() > 0
            && tokens
                .positions()
                .limit(tokens.endOfStatement())
                .noneMatch(
                    at ->
                        tokens.is(at, ";")
                            || tokens.after(at) > tokens.size()
                            || (tokens.get(at).closes() && tokens.opening(at) < 0));
    if (!isOneExpression) {
      throw directive.error(
          "This must be one expression of SQL, on one line. Check its quotes, brackets and semicolons.");
    }
    return new Condition(directive, tokens);
  }

  /** The SQL, with the names of these measures in quotes, so that a key word can be one. */
  public String sql(Set<String> measures) {
    return tokens.rewriteUncommented(
        at ->
            tokens.is(at, ";")
                ? ""
                : isMeasure(at, measures) ? Quoting.identifier(name(at)) : tokens.get(at).text());
  }

  public List<Reference> references(Set<String> measures) {
    return tokens
        .positions()
        .filter(at -> isMeasure(at, measures))
        .mapToObj(at -> new Reference(name(at), name(at + 2)))
        .distinct()
        .toList();
  }

  /** Fails for a figure of something that is no measure, and for a measure's unknown figure. */
  public void requireKnown(Set<String> measures) {
    List<String> columns =
        Stream.concat(Figure.columns().stream(), Stream.of(Figure.PLAN)).toList();
    for (int at : tokens.positions().filter(this::isQualifier).toArray()) {
      String name = name(at);
      boolean isFigure = columns.contains(name(at + 2));
      boolean isOwnAlias =
          tokens
              .positions()
              .anyMatch(
                  other ->
                      !isQualifier(other)
                          && !tokens.is(other - 1, ".")
                          && name(other).equals(name));
      if (isFigure && !measures.contains(name) && !isOwnAlias) {
        throw unknownMeasure(directive, name, measures);
      }
      if (!isFigure && measures.contains(name) && !isOwnAlias) {
        throw directive.error(
            "A measure has no '%s'. It has %s. For a time, claim a ratio with faster."
                .formatted(name(at + 2), String.join(", ", columns)));
      }
    }
  }

  static SetupException unknownMeasure(Directive directive, String name, Set<String> measures) {
    return directive.error(
        "No measure has the name '%s'.%s".formatted(name, Text.suggestion(name, measures)));
  }

  private boolean isMeasure(int at, Set<String> measures) {
    return isQualifier(at) && measures.contains(name(at));
  }

  private boolean isQualifier(int at) {
    return tokens.get(at).isName() && tokens.is(at + 1, ".") && !tokens.isAny(at - 1, ".", ":");
  }

  private String name(int at) {
    return tokens.get(at).value().toLowerCase(Locale.ROOT);
  }
}
