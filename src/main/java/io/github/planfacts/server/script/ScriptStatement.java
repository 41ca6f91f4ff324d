package io.github.planfacts.server.script;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One statement of a script, without its semicolon.
 *
 * @param tokens its tokens outside parentheses, as written; for an INSERT, only the first token
 * @param outline the tokens on one line, for matching patterns: words in upper case, {@code '} for
 *     a string, {@code "} for a quoted name and {@code ()} for whatever is in parentheses
 */
public record ScriptStatement(String text, List<String> tokens, String outline, SourceLine place)
    implements Splitter.Part {
  private static final int CHARACTERS_SHOWN = 300;
  private static final Pattern COPY_FROM_SCRIPT = Pattern.compile("COPY .* FROM STD(IN|OUT)\\b.*");

  private static final Pattern SETS =
      Pattern.compile(
          "(?:RE)?SET (SESSION |LOCAL )?(?!CONSTRAINTS |TRANSACTION( |_ISOLATION|_READ_ONLY|_DEFERRABLE)).+");
  private static final Pattern SET_CONFIG =
      Pattern.compile("SELECT (PG_CATALOG \\. )?SET_CONFIG \\(\\)");

  /** The same place, with the text that was really sent, for the position of an error. */
  public SetupException error(String sent, SQLException cause) {
    return ServerErrors.of(new ScriptStatement(sent, tokens, outline, place), place, cause);
  }

  public boolean is(Pattern outlined) {
    return outlined.matcher(outline).matches();
  }

  public boolean isFollowedByRows() {
    return is(COPY_FROM_SCRIPT);
  }

  /** Returns the lower-case name of the setting that this statement changes, if any. */
  Optional<String> setting() {
    Matcher sets = SETS.matcher(outline);
    if (sets.matches()) {
      return Optional.of(
          unquoted(tokens.get(sets.group(1) == null ? 1 : 2)).toLowerCase(Locale.ROOT));
    }
    return is(SET_CONFIG)
        ? Optional.of(Tokens.ofServer(last()).get(1).value().toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  String last() {
    return tokens.get(tokens.size() - 1);
  }

  /** Removes the quotes from a name or string. A bare word is folded to lower case. */
  public static String unquoted(String token) {
    return Tokens.ofServer(token).get(0).value();
  }

  public SetupException error(String causeAndRemedy) {
    return error(place, causeAndRemedy);
  }

  SetupException error(SourceLine location, String causeAndRemedy) {
    String start = text.substring(0, Math.min(text.length(), 10 * CHARACTERS_SHOWN));
    return location.error(
        Passwords.masked(causeAndRemedy)
            + "\nStatement: "
            + Text.brief(Passwords.cutOff(start), CHARACTERS_SHOWN));
  }
}
