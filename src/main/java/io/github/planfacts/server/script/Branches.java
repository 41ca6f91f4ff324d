package io.github.planfacts.server.script;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;

/** The conditional blocks that are open in one file. */
final class Branches {
  private final Deque<Block> open = new ArrayDeque<>();

  /** A block is done once one of its branches was taken, or if none of them can be. */
  private record Block(PsqlCommand start, boolean isTaken, boolean isDone, boolean hadElse) {}

  /** Whether the lines that follow are run. */
  boolean isActive() {
    return open.isEmpty() || open.element().isTaken();
  }

  /** Carries out the command if it is one of these blocks', and tells whether it was. */
  boolean follow(PsqlCommand command, Variables variables) {
    switch (command.name()) {
      case "if" -> {
        boolean isTaken = isActive() && isTrue(command, variables);
        open.push(new Block(command, isTaken, isTaken || !isActive(), false));
      }
      case "elif", "else" -> {
        Block block = pop(command);
        if (block.hadElse()) {
          throw command.error("comes after its block's \\else. Move it, or end the block first.");
        }
        boolean isElse = command.name().equals("else");
        if (isElse && !command.rest().isEmpty() && !command.rest().startsWith("--")) {
          throw command.error("takes no condition. Write \\elif for one.");
        }
        boolean isTaken = !block.isDone() && (isElse || isTrue(command, variables));
        open.push(new Block(block.start(), isTaken, isTaken || block.isDone(), isElse));
      }
      case "endif" -> pop(command);
      default -> {
        return false;
      }
    }
    return true;
  }

  void requireClosed() {
    if (!open.isEmpty()) {
      throw open.element().start().error("has no \\endif in its file. Add one.");
    }
  }

  private Block pop(PsqlCommand command) {
    if (open.isEmpty()) {
      throw command.error("has no \\if before it in its file. Add one, or take this out.");
    }
    return open.pop();
  }

  /** psql only warns of a value that is no boolean, and takes it for false. */
  private static boolean isTrue(PsqlCommand command, Variables variables) {
    String value = String.join(" ", command.arguments(variables)).toLowerCase(Locale.ROOT);
    if (!value.matches("t(r(ue?)?)?|y(es?)?|on|1|f(a(l(se?)?)?)?|no?|off?|0")) {
      throw command.error(
          "needs true or false, and has '%s'. psql evaluates no expression, so select it into a variable with \\gset first."
              .formatted(Text.brief(Passwords.masked(value), 60)));
    }
    return value.matches("[ty1].*|on");
  }
}
