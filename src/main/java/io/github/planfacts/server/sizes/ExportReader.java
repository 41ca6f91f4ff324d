package io.github.planfacts.server.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.json.Json;
import io.github.planfacts.server.script.Scripts;
import io.github.planfacts.server.script.SourceLine;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads what export-sizes.sql prints, which is one JSON object a line. */
final class ExportReader {
  private static final int FORMAT = 1;

  /** Around the object, psql may have put a border or a column's name, and CSV its quotes. */
  private static final Pattern OBJECT =
      Pattern.compile("(?s)(?:[^{']*[|│])?\\s*(\"?)(\\{\".*\\})\\1[\\s|│]*");

  private static final List<String> KEYS =
      List.of(
          "setting,value,schema,table,partition of,rows,pages,all-visible pages,index,on,method,partial,columns,height,of,column,with children,nulls,width,distinct,correlation,frequencies,values,histogram,elements,element frequencies,element counts,lines"
              .split(",", -1));

  private static final int LINES_OF_A_FRAME = 20;
  private static final String AGAIN = "Export it again, with psql -At -f export-sizes.sql.";

  private final Map<String, String> settings = new TreeMap<>();
  private final Map<Name, RelationSize> relations = new HashMap<>();
  private final Map<Name, Name> parents = new HashMap<>();
  private final Map<List<Object>, Name> indexesByShape = new HashMap<>();
  private final Map<SizeFile.Column, ColumnStatistics> columns = new HashMap<>();
  private Optional<Fields> header = Optional.empty();
  private long lines;
  private boolean ended;

  private ExportReader() {}

  private record Fields(Map<?, ?> values, SourceLine place) {
    boolean has(String key) {
      return values.containsKey(key);
    }

    String text(String key) {
      return Objects.toString(values.get(key), "");
    }

    double number(String key) {
      if (values.get(key) instanceof BigDecimal number) {
        return number.doubleValue();
      }
      throw place.error("this line has no number for \"" + key + "\". " + AGAIN);
    }

    double count(String key) {
      if (number(key) < 0) {
        throw place.error("\"" + key + "\" cannot be negative. " + AGAIN);
      }
      return number(key);
    }

    double atMost(String key, long most) {
      if (count(key) > (double) most) {
        throw place.error("\"" + key + "\" can be " + Text.grouped(most) + " at most. " + AGAIN);
      }
      return count(key);
    }

    List<Double> numbers(String key) {
      return values.get(key) instanceof List<?> list
          ? list.stream().map(item -> new Fields(Map.of(key, item), place).count(key)).toList()
          : List.of();
    }

    Name name(String key) {
      return new Name(text("schema"), text(key));
    }
  }

  /** Empty if the file does not start like an export. */
  static Optional<SizeFile> read(Path path) {
    ExportReader reader = new ExportReader();
    Scripts.forEachLine(path, reader::take);
    if (reader.header.isPresent() && !reader.ended) {
      throw new SetupException(path + " lacks its last line, so it was cut off. " + AGAIN);
    }
    return reader.header.map(
        header ->
            new SizeFile(
                path,
                NumberUtils.toInt(header.text("server").replaceFirst("\\D.*", "")),
                Optional.of(new Collation(header.text("locale provider"), header.text("locale"))),
                reader.settings,
                reader.relations,
                reader.parents,
                reader.indexesByShape,
                reader.columns));
  }

  private boolean take(String line, SourceLine place) {
    Matcher object = OBJECT.matcher(line);
    if (object.matches()) {
      take(
          parse(
              object.group(1).isEmpty() ? object.group(2) : object.group(2).replace("\"\"", "\""),
              place));
    } else if (line.contains("{\"") && (header.isPresent() || line.contains("planfacts sizes"))) {
      throw place.error("this line is cut off or wrapped. " + AGAIN);
    }
    return header.isPresent() || place.line() < LINES_OF_A_FRAME;
  }

  private static Fields parse(String json, SourceLine place) {
    try {
      return new Fields((Map<?, ?>) Json.read(json).value(), place);
    } catch (IllegalArgumentException e) {
      throw place.error("this line is cut off or damaged. " + AGAIN);
    }
  }

  private void take(Fields line) {
    lines++;
    for (Object key : header.isEmpty() ? Set.of() : line.values().keySet()) {
      if (!KEYS.contains(key.toString()) && !ended) {
        throw line.place()
            .error("an export has no \"" + key + "\"." + Text.suggestion(key.toString(), KEYS));
      }
    }
    if (ended) {
      throw line.place().error("this comes after the end of an export. Keep one export in a file.");
    } else if (header.isEmpty()) {
      start(line);
    } else if (line.has("setting")) {
      settings.put(line.text("setting"), line.text("value"));
    } else if (line.has("column")) {
      columns.put(
          new SizeFile.Column(line.name("of"), line.text("column"), line.has("with children")),
          column(line));
    } else if (line.has("table")) {
      relations.put(line.name("table"), size(line));
      if (line.has("partition of")) {
        parents.put(line.name("table"), line.name("partition of"));
      }
    } else if (line.has("index")) {
      relations.put(line.name("index"), size(line));
      if (!line.text("partial").equals("true") && !line.text("columns").contains("(expression)")) {
        indexesByShape.put(
            List.of(line.name("on"), line.text("method"), line.text("columns"), true),
            line.name("index"));
      }
    } else if ((long) line.number("lines") == lines) {
      ended = true;
    } else {
      throw line.place()
          .error(
              "the export had %s lines, and this is number %s. Export it again, or correct the count if lines were taken out on purpose."
                  .formatted(line.text("lines"), lines));
    }
  }

  private void start(Fields line) {
    if (!line.has("planfacts sizes")) {
      throw line.place()
          .error("an export starts with a line that says \"planfacts sizes\". " + AGAIN);
    }
    if (line.number("planfacts sizes") != FORMAT) {
      throw line.place()
          .error(
              "this export has format %s, and this planfacts reads format %s. Upgrade planfacts."
                  .formatted(line.text("planfacts sizes"), FORMAT));
    }
    if (!line.text("values kept").equals("[]") && !line.text("date style").startsWith("ISO")) {
      throw line.place()
          .error(
              "its dates are not written in ISO's style, so they are ambiguous. Export it again after SET DateStyle = ISO.");
    }
    header = Optional.of(line);
  }

  private static RelationSize size(Fields line) {
    return new RelationSize(
        line.has("rows") ? line.count("rows") : -1,
        (long) line.atMost("pages", Integer.MAX_VALUE),
        line.has("all-visible pages") ? (long) line.count("all-visible pages") : 0,
        line.has("height") ? OptionalInt.of((int) line.count("height")) : OptionalInt.empty());
  }

  private static ColumnStatistics column(Fields line) {
    return new ColumnStatistics(
        line.atMost("nulls", 1),
        (int) line.count("width"),
        line.number("distinct"),
        line.has("correlation")
            ? OptionalDouble.of(line.number("correlation"))
            : OptionalDouble.empty(),
        line.numbers("frequencies"),
        line.text("values"),
        line.text("histogram"),
        new ColumnStatistics.Elements(
            line.text("elements"),
            line.numbers("element frequencies"),
            line.numbers("element counts")));
  }
}
