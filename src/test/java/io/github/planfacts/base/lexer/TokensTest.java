package io.github.planfacts.base.lexer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          a/* b /* c */ d */e--f => a e
          'it''s'E'\\''x'1f' => 'it''s' E'\\'' x'1f'
          date'\\'"a""b" => date '\\' "a""b"
          $a$'$$;$a$$1+a$b$ => $a$'$$;$a$ $1 + a$b$
          1.5e-3+.5-0x1E-1_000 => 1.5e-3 + .5 - 0x1E - 1_000
          a<=-1*-b@-c::d => a <= - 1 * - b @- c :: d
          a=?||b??|c+--d => a = ? || b ??| c +
          größe='never;closed => größe = 'never;closed
          """)
  void aTextIsSplitAsTheServerSplitsIt(String text, String tokens) {
    assertThat(Tokens.of(text).stream().map(Token::text)).containsExactly(tokens.split(" "));
  }

  @Test
  void aQuestionMarkIsAnOperatorToTheServer() {
    assertThat(Tokens.ofServer("a?|b").word(1)).isEqualTo("?|");
  }

  @Test
  void aTokenStandsForItsNameOrText() {
    assertThat(Tokens.of("ÄB \"A\"\"b\" 'a''b' E'\\'\\\\' $q$''$q$ '").stream().map(Token::value))
        .containsExactly("Äb", "A\"b", "a'b", "'\\", "''", "");
  }

  @Test
  void aRewriteKeepsWhatItDoesNotTouch() {
    Tokens tokens = Tokens.of(" a/*b*/(?,\n?) -- c");

    assertThat(tokens.rewrite(at -> tokens.get(at).text())).isEqualTo(tokens.text());
    assertThat(tokens.rewriteUncommented(tokens::word)).isEqualTo(" a (?,\n?) ");
  }
}
