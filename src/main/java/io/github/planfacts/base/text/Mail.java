package io.github.planfacts.base.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lays text out so that a mail program leaves it as it is. */
public final class Mail {
  public static final int WIDTH = 72;

  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  private Mail() {}

  public static String paragraph(String text) {
    return labelled("", text);
  }

  /** A paragraph that starts after the label, and stays to the right of it. */
  public static String labelled(String label, String text) {
    int room = WIDTH - label.length();
    return Pattern.compile("\\S(?:.{0," + (room - 2) + "}\\S)?(?=\\s|$)|\\S+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.joining("\n" + " ".repeat(label.length()), label, "\n"));
  }

  /** A command that a POSIX shell reads as these words. */
  public static String command(List<String> words) {
    StringBuilder text = new StringBuilder();
    int column = 0;
    for (String word : words) {
      String quoted = quoted(word);
      if (column > 0) {
        boolean fits = column + quoted.length() + 3 <= WIDTH;
        text.append(fits ? " " : " \\\n  ");
        column = fits ? column + 1 : 2;
      }
      text.append(quoted);
      column += quoted.length();
    }
    return text + "\n";
  }

  /** A long word is cut outside its quotes, since a backslash within them would be text. */
  private static String quoted(String word) {
    List<String> pieces = new ArrayList<>(List.of(""));
    for (String letter : word.codePoints().mapToObj(Character::toString).toList()) {
      String last = pieces.get(pieces.size() - 1);
      if (quotedWhole(last + letter).length() > WIDTH - 4) {
        pieces.add(letter);
      } else {
        pieces.set(pieces.size() - 1, last + letter);
      }
    }
    return pieces.stream().map(Mail::quotedWhole).collect(Collectors.joining("\\\n"));
  }

  private static String quotedWhole(String word) {
    return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Cuts the lines that are still too long. A backslash ends each piece but the last. */
  public static String cut(String text) {
    String afterASpace = ".{%s,%s} ".formatted(WIDTH / 2, WIDTH - 2);
    return text.replaceAll(
        "(?m)(?:^|\\G)(?=.{%s})(%s|.{%s})".formatted(WIDTH + 1, afterASpace, WIDTH - 1),
        "$1\\\\\n");
  }
}
