package io.github.planfacts.story.format;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.server.script.PsqlCommand;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.Scripts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a story without running it, through all its branches. */
final class StoryScanner {
  private static final int MOST_WORDS = 100_000;
  private static final Pattern DIRECTIVE_IN_COMMAND =
      Pattern.compile("('(?:[^'\\\\]|\\\\.)*+'|[^'])*--@.*");

  final List<Directive> directives = new ArrayList<>();
  final Set<String> words = new HashSet<>();
  final List<Path> included = new ArrayList<>();

  private Block block = Block.EMPTY;
  private int depth;
  private boolean blockSpansBranches;
  private boolean hasQuit;

  StoryScanner(Path path) {
    Scripts.scan(path, comment -> Directive.of(comment).ifPresent(this::add), this::add, this::add);
    if (!blockSpansBranches) {
      block.requireEmptyAtEnd();
    }
  }

  private void add(Directive directive) {
    if (hasQuit) {
      throw directive.error(
          "The script quits before this line. Take the \\q out, or this directive.");
    }
    if (depth > 0 && directive.keyword().isHeading()) {
      throw directive.error(
          "This is about the whole story, so no \\if can decide about it. Move it to the top.");
    }
    directives.add(directive);
    block = block.with(directive);
  }

  private void add(ScriptStatement statement) {
    // Which directives meet across branches shows only when the script runs.
    if (!blockSpansBranches) {
      block.measure();
    }
    block = Block.EMPTY;
    blockSpansBranches = false;
    Tokens.ofServer(statement.text()).stream()
        .filter(Token::isName)
        .limit(MOST_WORDS - words.size())
        .map(Token::value)
        .forEach(words::add);
  }

  private void add(PsqlCommand command) {
    if (DIRECTIVE_IN_COMMAND.matcher(command.rest()).matches()) {
      throw Directive.error(
          command.place(),
          "psql takes a comment after a command for its argument. Put the directive on a line of its own.");
    }
    command.included().ifPresent(included::add);
    depth += command.name().equals("if") ? 1 : command.name().equals("endif") ? -1 : 0;
    hasQuit |= depth == 0 && command.name().matches("q|quit");
    blockSpansBranches |=
        command.name().matches("if|elif|else|endif") && !block.directives().isEmpty();
  }
}
