package io.github.planfacts.measure.builds;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.server.script.Scripts;
import io.github.planfacts.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/** What a reader needs to repeat a comparison: its SQL, and the command that ran it. */
public final class Reproduction {
  private static final String DATASET = "the dataset";
  private static final int MOST_LINES = 200;
  private static final Pattern PLAIN_COMMENT = Pattern.compile("--(?!@(?! *(claim|source) )).*");
  private static final int LINES_OF_A_LONG_FILE = 10;
  private static final Pattern READS_FILE =
      Pattern.compile("(?im)^\\s*\\\\?copy\\b.*\\bfrom\\s+(?!p?stdin)\\S");

  /** The rows of a COPY, or a command of psql or pgbench. Neither is SQL, nor may be broken. */
  private static final Pattern NOT_SQL =
      Pattern.compile("(?ims)(?<=\\bstdin[^\\n]{0,80}\\n).*?^\\\\\\.$\\n?|^[ \\t]*\\\\[^\\n]*\\n?");

  /** These say where files go or come from, which is different for each reader. */
  private static final List<Setting> LOCAL =
      List.of(Setting.RESULTS, Setting.WORK_DIR, Setting.REPOSITORY);

  private final List<String> properties;
  private final Map<String, String> listings = new LinkedHashMap<>();
  private List<String> command;

  /** Until another command is known, it is that which runs this test class. */
  public Reproduction(Configuration configuration, String testClass) {
    Map<String, String> given = new TreeMap<>(configuration.shown());
    LOCAL.forEach(setting -> given.remove(setting.property()));
    this.properties = given.entrySet().stream().map(setting -> "-D" + setting).toList();
    this.command =
        Stream.concat(
                testClass.endsWith("IT")
                    ? Stream.of("mvn", "verify", "-Dit.test=" + testClass)
                    : Stream.of("mvn", "test", "-Dtest=" + testClass),
                properties.stream())
            .toList();
  }

  /** The command is that of planfacts-cli.jar with these arguments. */
  public void ranWith(List<String> arguments) {
    command =
        Stream.of(List.of("java"), properties, List.of("-jar", "planfacts-cli.jar"), arguments)
            .flatMap(List::stream)
            .map(Passwords::masked)
            .toList();
  }

  public void add(Path file) {
    List<String> lines = new ArrayList<>();
    Scripts.forEachLine(
        file,
        (line, place) -> lines.add(line.replaceFirst("\\R$", "")) && lines.size() <= MOST_LINES);
    listings.put(file.normalize().toString(), String.join("\n", lines));
  }

  /** Lists the statements that a dataset runs through a {@code PgSession}. */
  public EvidenceListener ofDataset() {
    return new EvidenceListener() {
      @Override
      public void onStatement(String sql) {
        if (listings.getOrDefault(DATASET, "").lines().count() <= MOST_LINES) {
          add(DATASET, ended(Passwords.cutOff(sql)));
        }
      }
    };
  }

  /** Adds a statement below those that have this title. */
  private void add(String title, String statement) {
    listings.merge(title, statement, (before, more) -> before + "\n" + more);
  }

  public void add(Sql sql) {
    String conditions = sql.toString().substring(sql.text().strip().length());
    add(
        "the statements",
        "-- %s%s\n%s"
            .formatted(
                Text.brief(sql.name(), 200), conditions.replace("\n", "\n-- "), ended(sql.text())));
  }

  private static String ended(String statement) {
    return Strings.CS.appendIfMissing(statement.strip(), ";");
  }

  String text() {
    StringBuilder text = new StringBuilder("To repeat the run:\n\n" + Mail.command(command));
    listings.forEach(
        (title, sql) ->
            text.append("\n--- " + title + " ---\n" + wrapped(shortened(Passwords.masked(sql)))));
    if (listings.values().stream().anyMatch(READS_FILE.asPredicate())) {
      text.append("\n-- COPY reads rows from files, which the run needs too.\n");
    }
    return text.toString();
  }

  private static String shortened(String sql) {
    return sql.lines().count() <= MOST_LINES
        ? sql
        : sql.lines()
            .limit(LINES_OF_A_LONG_FILE)
            .collect(
                Collectors.joining(
                    "\n",
                    "",
                    "\n-- The file is too long to show, so the run needs it as an attachment."));
  }

  /** Breaks a long line wherever that leaves its meaning as it is, so that it can be pasted. */
  static String wrapped(String script) {
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (MatchResult other : NOT_SQL.matcher(script).results().toList()) {
      text.append(wrappedSql(script.substring(done, other.start()))).append(other.group());
      done = other.end();
    }
    return (text + wrappedSql(script.substring(done))).stripTrailing() + "\n";
  }

  private static String wrappedSql(String script) {
    Tokens tokens = Tokens.ofServer(script);
    Set<Integer> tokenStarts = tokens.stream().map(Token::start).collect(Collectors.toSet());
    StringBuilder text = new StringBuilder();
    int start = 0;
    for (String line : script.split("\n", -1)) {
      int from = start;
      if (line.length() > Mail.WIDTH
          && PLAIN_COMMENT.matcher(line).matches()
          && tokens.stream().noneMatch(token -> token.start() < from && from < token.end())) {
        text.append(
            "--"
                + Mail.labelled("   ", line.substring(2))
                    .substring(line.startsWith("--@") ? 3 : 2)
                    .replace("\n   ", "\n-- "));
      } else {
        text.append(broken(line, at -> tokenStarts.contains(from + at)));
      }
      start += line.length() + 1;
    }
    return text.substring(0, text.length() - 1);
  }

  private static String broken(String line, IntPredicate startsToken) {
    StringBuilder text = new StringBuilder();
    int done = 0;
    String indent = "";
    while (indent.length() + line.length() - done > Mail.WIDTH) {
      int at = done + Mail.WIDTH - indent.length() + 1;
      while (at > done
          && !(at < line.length()
              && line.charAt(at - 1) == ' '
              && startsToken.test(at)
              && !line.substring(done, at).isBlank())) {
        at--;
      }
      if (at == done) {
        break;
      }
      text.append(indent).append(line.substring(done, at).stripTrailing()).append('\n');
      done = at;
      indent = "  ";
    }
    return text + indent + line.substring(done) + "\n";
  }
}
