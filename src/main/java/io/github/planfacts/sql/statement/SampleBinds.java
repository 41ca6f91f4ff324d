package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a judge has to mind about the binds that a test happened to use. */
public final class SampleBinds {
  /** The planner takes a pattern of this many letters to match few rows. */
  private static final int SELECTIVE_LETTERS = 5;

  private static final Pattern SHORT =
      Pattern.compile("(%*)([^%_\\\\]{1," + (SELECTIVE_LETTERS - 1) + "})(%*)");

  private SampleBinds() {}

  /** Whether a value that it searches by was a stream, which cannot be read again. */
  public static boolean lacksFilterValue(Sql sql) {
    return sql.binds().stream()
        .skip(StatementShape.of(sql.text()).values().firstFilterBind())
        .anyMatch(
            bind ->
                bind instanceof RecordedBind recorded && recorded.isLost() && !recorded.isOutput());
  }

  /** The same statement for its first page. */
  public static Sql withoutOffsets(Sql sql) {
    List<@Nullable Object> binds = new ArrayList<>(sql.binds());
    Tokens tokens = Tokens.of(sql.text());
    Offsets.of(tokens).binds().stream()
        .filter(index -> index < binds.size())
        .forEach(index -> binds.set(index, 0));
    String text =
        tokens.rewrite(
            at ->
                tokens.is(at - 1, "offset") && tokens.get(at).is(Kind.NUMBER)
                    ? "0"
                    : tokens.get(at).text());
    return Sql.of(text, binds.toArray()).under(sql.conditions());
  }

  /**
   * Repeats the letters of each short LIKE pattern. At a size, their number alone decides how many
   * rows are expected, and a test's {@code %a%} says nothing of what users will search for.
   */
  public static Sql withSelectivePatterns(Sql sql) {
    List<@Nullable Object> binds = new ArrayList<>(sql.binds());
    patternBinds(Tokens.of(sql.text()))
        .filter(index -> index < binds.size())
        .forEach(
            index -> {
              if (binds.get(index) instanceof String text) {
                binds.set(index, selective(text));
              } else if (binds.get(index) instanceof RecordedBind bind
                  && bind.value() instanceof String text) {
                binds.set(index, bind.with(selective(text)));
              }
            });
    return Sql.of(sql.text(), binds.toArray()).under(sql.conditions());
  }

  /** The same for the patterns in the text of a statement that a test has written. */
  public static Sql withSelectiveLiterals(Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    String text =
        tokens.rewrite(
            at -> {
              Token token = tokens.get(at);
              boolean isPattern =
                  tokens.isAny(at - 1, "like", "ilike")
                      && token.text().startsWith("'")
                      && token.text().contains("%");
              return isPattern ? "'" + selective(token.content()) + "'" : token.text();
            });
    return Sql.of(text, sql.binds().toArray()).under(sql.conditions());
  }

  /** The binds that a LIKE matches with, also inside a call or after a string that is put first. */
  private static IntStream patternBinds(Tokens tokens) {
    return tokens
        .positions()
        .filter(at -> ValuePlaces.isLike(tokens.get(at)))
        .map(
            like -> {
              int at = like + 1;
              while (tokens.isCall(at)
                  || tokens.isAny(at, "(", ",", "||")
                  || (tokens.get(at).is(Kind.STRING) && tokens.isAny(at + 1, ",", "||"))) {
                at++;
              }
              return at;
            })
        .filter(at -> tokens.is(at, "?"))
        .map(tokens::placeholdersBefore);
  }

  private static String selective(String text) {
    Matcher pattern = SHORT.matcher(text);
    if (!pattern.matches()) {
      return text;
    }
    String letters = pattern.group(2);
    return pattern.group(1)
        + letters.repeat((SELECTIVE_LETTERS - 1) / letters.length() + 1)
        + pattern.group(3);
  }
}
