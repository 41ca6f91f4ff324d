package io.github.planfacts.internal.script;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;

/** SQL, a line at a time. */
interface Lines {
  /** The next line, with its line break. */
  Optional<String> next();

  /** Where the last line was. */
  Place place();

  /** Text that the line at this place gave rise to. */
  static Lines of(String text, Place place) {
    Iterator<String> lines = Arrays.asList(text.split("(?<=\n)", -1)).iterator();
    return new Lines() {
      @Override
      public Optional<String> next() {
        return lines.hasNext() ? Optional.of(lines.next()) : Optional.empty();
      }

      @Override
      public Place place() {
        return place;
      }
    };
  }
}
