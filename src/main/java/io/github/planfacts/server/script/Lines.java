package io.github.planfacts.server.script;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;

/** A source of SQL that is read one line at a time. */
interface Lines {
  /** The next line, with its line break. */
  Optional<String> next();

  /** Returns the location of the line that was read last. */
  SourceLine place();

  /** Returns the lines of generated text. All of them report the given location as theirs. */
  static Lines of(String text, SourceLine location) {
    Iterator<String> lines = Arrays.asList(text.split("(?<=\n)", -1)).iterator();
    return new Lines() {
      @Override
      public Optional<String> next() {
        return lines.hasNext() ? Optional.of(lines.next()) : Optional.empty();
      }

      @Override
      public SourceLine place() {
        return location;
      }
    };
  }
}
