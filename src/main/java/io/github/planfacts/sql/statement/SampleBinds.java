package io.github.planfacts.sql.statement;

import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
        .skip(StatementForm.of(sql.text()).firstFilterBind())
        .anyMatch(
            bind ->
                bind instanceof RecordedBind recorded && recorded.isLost() && !recorded.isOutput());
  }

  /** The same statement for its first page. */
  public static Sql withoutOffsets(Sql sql) {
    List<@Nullable Object> binds = new ArrayList<>(sql.binds());
    StatementForm.of(sql.text()).offsets().binds().stream()
        .filter(index -> index < binds.size())
        .forEach(index -> binds.set(index, 0));
    String text = sql.text().replaceAll("(?i)(\\boffset\\s++)\\d++", "$10");
    return Sql.of(text, binds.toArray()).under(sql.conditions());
  }

  /**
   * Repeats the letters of each short LIKE pattern. At a size, their number alone decides how many
   * rows are expected, and a test's {@code %a%} says nothing of what users will search for.
   */
  public static Sql withSelectivePatterns(Sql sql) {
    List<@Nullable Object> binds = new ArrayList<>(sql.binds());
    StatementForm.of(sql.text()).places().patterns().stream()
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
    StringBuilder text = new StringBuilder();
    String before = "";
    for (String token : SqlText.tokens(sql.text())) {
      boolean isPattern = token.matches("'.*%.*'") && before.matches("(?is).*like\\s*");
      text.append(
          isPattern ? "'" + selective(token.substring(1, token.length() - 1)) + "'" : token);
      before = token;
    }
    return Sql.of(text.toString(), sql.binds().toArray()).under(sql.conditions());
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
