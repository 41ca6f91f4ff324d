package io.github.planfacts.plan.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Reads JSON into unmodifiable maps and lists, without recursion: plans can be very deep. */
public final class Json {
  public static final int DEEPEST_PLAN = 5_000;

  // A node takes two levels, its object and its parent's array.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(2 * DEEPEST_PLAN + 10)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private Json() {}

  /** The first value of a text, and whatever follows it. */
  public record Parsed(Object value, String rest) {}

  public static Parsed read(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      Object value = value(parser);
      return new Parsed(value, text.substring((int) parser.currentLocation().getCharOffset()));
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException(
          "The plan passes a limit: at most " + DEEPEST_PLAN + " nodes deep, 1000 digits a number.",
          e);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "The plan's JSON is cut off or damaged near its line %d. Save the whole output again."
              .formatted(e.getLocation() == null ? 1 : e.getLocation().getLineNr()),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object value(JsonParser parser) throws IOException {
    List<Object> result = new ArrayList<>();
    Deque<BiConsumer<String, Object>> open = new ArrayDeque<>();
    open.push((name, value) -> result.add(value));
    do {
      JsonToken token = parser.nextToken();
      String key = parser.currentName();
      BiConsumer<String, Object> parent = open.element();
      switch (token) {
        case START_OBJECT -> {
          Map<String, Object> map = new LinkedHashMap<>();
          parent.accept(key, Collections.unmodifiableMap(map));
          open.push(map::put);
        }
        case START_ARRAY -> {
          List<Object> list = new ArrayList<>();
          parent.accept(key, Collections.unmodifiableList(list));
          open.push((name, value) -> list.add(value));
        }
        case END_OBJECT, END_ARRAY -> open.pop();
        case VALUE_STRING -> parent.accept(key, parser.getText());
        case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parent.accept(key, parser.getDecimalValue());
        case VALUE_TRUE, VALUE_FALSE -> parent.accept(key, parser.getBooleanValue());
        default -> {} // A key is read with its value, and a null is as good as absent.
      }
    } while (open.size() > 1);
    return result.get(0);
  }

  /** An object's entries, less the one that holds nodes. */
  public static Map<String, Object> without(Map<?, ?> object, String key) {
    Map<String, Object> rest = new LinkedHashMap<>();
    object.forEach((name, value) -> rest.put(name.toString(), value));
    rest.remove(key);
    return Collections.unmodifiableMap(rest);
  }
}
