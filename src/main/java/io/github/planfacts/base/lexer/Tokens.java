package io.github.planfacts.base.lexer;

import io.github.planfacts.base.lexer.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tokens of a text, without its white space and comments. Any position may be asked for: one
 * outside the text has an empty token. Words are given in lower case.
 */
public final class Tokens {
  private final String source;
  private final List<Token> tokens = new ArrayList<>();
  private final Token end;
  private final int[] opening;
  private final int[] closing;
  private final int[] placeholdersBefore;
  private boolean endsOpen;

  private Tokens(String source, boolean hasPlaceholders) {
    this.source = source;
    this.end = Token.of(Kind.END, "", source.length());
    Lexer lexer = new Lexer(source, hasPlaceholders, this::noteOpenEnd);
    for (int at = 0; at < source.length(); ) {
      Kind kind = lexer.kindAt(at);
      int next = lexer.end(kind, at);
      if (kind != Kind.SPACE) {
        tokens.add(Token.of(kind, source.substring(at, next), at));
      }
      at = next;
    }
    this.opening = new int[size()];
    this.closing = new int[size()];
    this.placeholdersBefore = new int[size() + 1];
    for (int at = 0, open = -1; at < size(); at++) {
      Token token = tokens.get(at);
      placeholdersBefore[at + 1] = placeholdersBefore[at] + (token.is(Kind.PLACEHOLDER) ? 1 : 0);
      opening[at] = open;
      closing[at] = token.opens() ? size() : at;
      if (token.opens()) {
        open = at;
      } else if (token.closes() && open >= 0) {
        closing[open] = at;
        open = opening[open];
      }
    }
  }

  /** Reads a text that is given to the driver, where {@code ?} is a placeholder. */
  public static Tokens of(String text) {
    return new Tokens(text, true);
  }

  /** Reads a text that the server takes or prints, where {@code ?} is an operator. */
  public static Tokens ofServer(String text) {
    return new Tokens(text, false);
  }

  private boolean noteOpenEnd(String unclosed) {
    endsOpen = true;
    return false;
  }

  /** Whether a quote or a comment is never closed. */
  public boolean endsOpen() {
    return endsOpen;
  }

  public int size() {
    return tokens.size();
  }

  public Token get(int at) {
    return at >= 0 && at < size() ? tokens.get(at) : end;
  }

  public Stream<Token> stream() {
    return tokens.stream();
  }

  public IntStream positions() {
    return IntStream.range(0, size());
  }

  public String word(int at) {
    return get(at).word();
  }

  /** Whether these words follow each other from here on. */
  public boolean is(int at, String... words) {
    for (int next = 0; next < words.length; next++) {
      if (!word(at + next).equals(words[next])) {
        return false;
      }
    }
    return true;
  }

  public boolean isAny(int at, String... words) {
    for (String word : words) {
      if (word(at).equals(word)) {
        return true;
      }
    }
    return false;
  }

  /** Whether these words follow each other anywhere. */
  public boolean has(String... words) {
    return positions().anyMatch(at -> is(at, words));
  }

  public boolean hasAny(Set<String> words) {
    return find(0, words) < size();
  }

  /** The first of these words from here on, inside brackets or not, or else the end. */
  public int find(int from, Set<String> words) {
    int at = from;
    while (at < size() && !words.contains(word(at))) {
      at++;
    }
    return at;
  }

  /** The first position from here on that has none of these words. */
  public int skip(int from, String... words) {
    int at = from;
    while (isAny(at, words)) {
      at++;
    }
    return at;
  }

  /** The bracket that this token is inside or closes, or -1. */
  public int opening(int at) {
    return at >= 0 && at < size() ? opening[at] : -1;
  }

  /** The position after this token, or after all that it opens. */
  public int after(int at) {
    return at < size() ? closing[at] + 1 : at + 1;
  }

  /** The position after the name that starts here, with all of its parts. */
  public int afterName(int from) {
    int at = from + 1;
    while (is(at, ".") && get(at + 1).isName()) {
      at += 2;
    }
    return at;
  }

  /** The position after the last token but for semicolons. */
  public int endOfStatement() {
    int at = size();
    while (is(at - 1, ";")) {
      at--;
    }
    return at;
  }

  /** Whether a name and a parenthesis stand here, as in a call. The name may be a key word. */
  public boolean isCall(int at) {
    return get(at).isName() && is(at + 1, "(");
  }

  /** For a placeholder, this is the number of its bind, counted from 0. */
  public int placeholdersBefore(int at) {
    return placeholdersBefore[Math.min(at, size())];
  }

  /** The white space and comments before this token. */
  public String spaceBefore(int at) {
    return source.substring(at == 0 ? 0 : get(at - 1).end(), get(at).start());
  }

  public String text() {
    return source;
  }

  /** The text from one token up to, and without, another. */
  public String text(int from, int to) {
    return from < to ? source.substring(get(from).start(), get(to - 1).end()) : "";
  }

  /** The text with what the function gives for each token. */
  public String rewrite(IntFunction<String> token) {
    return rewrite(token, space -> space);
  }

  /** The same, with what another function gives for the white space and comments between them. */
  public String rewrite(IntFunction<String> token, UnaryOperator<String> space) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < size(); at++) {
      text.append(space.apply(spaceBefore(at))).append(token.apply(at));
    }
    return text.append(space.apply(spaceBefore(size()))).toString();
  }

  /** The same, with a blank in place of comments. */
  public String rewriteUncommented(IntFunction<String> token) {
    return rewrite(token, space -> space.isBlank() ? space : " ");
  }
}
