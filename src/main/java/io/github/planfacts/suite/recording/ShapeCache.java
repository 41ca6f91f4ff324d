package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.StatementShape;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Works out the shape of each text once. It starts afresh when it has grown too large. */
final class ShapeCache {
  private static final long MOST_CHARACTERS = 2 << 20;

  private final Map<String, StatementShape> shapes = new ConcurrentHashMap<>();
  private final AtomicLong characters = new AtomicLong();

  StatementShape of(String text) {
    StatementShape shape = shapes.get(text);
    if (shape == null) {
      if (characters.addAndGet(text.length() + 100L) > MOST_CHARACTERS) {
        shapes.clear();
        characters.set(0);
      }
      shape = StatementShape.of(text);
      shapes.put(text, shape);
    }
    return shape;
  }

  /** That of each statement in the text. */
  Stream<StatementShape> ofParts(String text) {
    StatementShape whole = of(text);
    return whole.isSeveral()
        ? SqlText.split(Sql.of(text)).stream().map(part -> of(part.text()))
        : Stream.of(whole);
  }
}
