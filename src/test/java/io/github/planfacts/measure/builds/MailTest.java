package io.github.planfacts.measure.builds;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.support.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is wrapped for a mail still means what it did. */
class MailTest {
  private static final String LONG = "word ".repeat(30);

  @Test
  void aShellReadsACommandAsItsWords() {
    List<String> words =
        List.of(
            "printf",
            "%s\\n",
            "it's $HOME `x` *",
            "/path".repeat(40),
            "a 'b' ".repeat(30),
            "--x=1",
            "end");

    String command = Mail.command(words);

    assertThat(command.lines()).allMatch(line -> line.length() <= Mail.WIDTH);
    assertThat(Shell.run("sh", "-c", command).lines())
        .containsExactlyElementsOf(words.subList(2, words.size()));
  }

  @Test
  void sqlIsBrokenOnlyBetweenItsTokens() {
    String sql =
        "COPY t FROM stdin;\n1\n\\.\n-- "
            + LONG
            + "\nSELECT "
            + "'a b', \"c d\", ".repeat(20)
            + "$$x y$$ -- the end\n, 1;";

    String wrapped = Reproduction.wrapped(sql);

    assertThat(wrapped.lines()).allMatch(line -> line.length() <= Mail.WIDTH);
    assertThat(Tokens.ofServer(wrapped).stream().map(Token::text))
        .containsExactlyElementsOf(Tokens.ofServer(sql).stream().map(Token::text).toList());
  }

  @Test
  void whatCannotBeBrokenIsCutSoThatItCanBeJoined() {
    for (String line :
        List.of(
            "'" + LONG + "'",
            "\\set x " + LONG + "1",
            "--@ vary n " + LONG + "1",
            "$$\n-- " + LONG + "\n$$",
            "COPY t FROM stdin;\n" + LONG + "1\n\\.")) {
      String cut = Mail.cut(Reproduction.wrapped(line));

      assertThat(cut.lines()).allMatch(piece -> piece.length() <= Mail.WIDTH);
      assertThat(cut.replace("\\\n", "")).isEqualTo(line + "\n");
    }
  }

  @Test
  void aLongNameGetsALineOfItsOwn() {
    Table table = new Table(List.of("name", "value"));
    table.add(List.of("much too long", "1"));

    assertThat(table.text(12)).isEqualTo("name  value\nmuch too long\n          1\n");
  }
}
