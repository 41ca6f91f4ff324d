package io.github.planfacts.server.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.server.script.Scripts;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads the sizes and statistics in what pg_dump --statistics wrote. */
public final class DumpReader {
  private static final String OPENING_REMARK = "-- PostgreSQL database dump";
  private static final Pattern CALL =
      Pattern.compile("SELECT .*PG_RESTORE_(RELATION|ATTRIBUTE)_STATS \\(\\)");

  private final Path path;
  private final Map<Name, RelationSize> relations = new HashMap<>();
  private final Map<SizeFile.Column, ColumnStatistics> columns = new HashMap<>();
  private Optional<Collation> locale = Optional.empty();
  private int version;
  private boolean mayHaveSizes;

  /** A reader that is yet to be given the file's statements. Fails if the file was cut off. */
  public DumpReader(Path path) {
    Set<String> remarks = new HashSet<>();
    Scripts.forEachLine(
        path,
        (line, place) -> {
          if (line.startsWith(OPENING_REMARK)) {
            remarks.add(line.strip());
          }
          mayHaveSizes |= line.contains("pg_restore_relation_stats");
          return true;
        });
    if (remarks.equals(Set.of(OPENING_REMARK))) {
      throw new SetupException(
          path + " lacks the remark that pg_dump writes last, so it was cut off. Dump it again.");
    }
    this.path = path;
  }

  static SizeFile read(Path path) {
    DumpReader reader = new DumpReader(path);
    if (reader.mayHaveSizes) {
      Scripts.forEachStatement(path, reader::take);
    }
    if (reader.relations.isEmpty()) {
      throw new SetupException(
          path
              + " has no sizes. Make it with psql -At -f export-sizes.sql, or with pg_dump --no-data --statistics of 18 or later.");
    }
    return reader.file();
  }

  /** What the statements so far have told. */
  public SizeFile file() {
    return new SizeFile(path, version, locale, Map.of(), relations, Map.of(), Map.of(), columns);
  }

  /** Whether the statement restores the size of a table or an index. */
  public static boolean isSize(ScriptStatement statement) {
    return statement.is(CALL) && statement.outline().contains("_RELATION_");
  }

  public void take(ScriptStatement statement) {
    if (statement.outline().startsWith("CREATE DATABASE ")) {
      locale = Collation.of(statement);
    } else if (statement.is(CALL)) {
      Map<String, String> call = arguments(statement.text());
      Name relation =
          new Name(call.getOrDefault("schemaname", ""), call.getOrDefault("relname", ""));
      try {
        version = version > 0 ? version : (int) number(call, "version") / 10_000;
        if (isSize(statement)) {
          relations.put(
              relation,
              new RelationSize(
                  number(call, "reltuples"),
                  (long) Math.max(0, number(call, "relpages")),
                  (long) number(call, "relallvisible"),
                  OptionalInt.empty()));
        } else {
          columns.put(
              new SizeFile.Column(
                  relation,
                  call.getOrDefault("attname", call.getOrDefault("attnum", "")),
                  call.getOrDefault("inherited", "").startsWith("t")),
              column(call));
        }
      } catch (NumberFormatException e) {
        throw statement.error("a figure here is no number. Dump it again.");
      }
    }
  }

  /** Names and values take turns, and each is a literal with any cast. A NULL is left out. */
  private static Map<String, String> arguments(String text) {
    Tokens call = Tokens.ofServer(text);
    int open = call.find(0, Set.of("("));
    int[] starts =
        call.positions()
            .filter(at -> call.opening(at) == open && call.isAny(at - 1, "(", ","))
            .toArray();
    Map<String, String> arguments = new HashMap<>();
    for (int next = 0; next + 1 < starts.length; next += 2) {
      int at = call.skip(starts[next + 1], "-");
      if (call.get(at).isLiteral() && !call.is(at, "null")) {
        arguments.put(
            call.get(starts[next]).value(), call.text(starts[next + 1], at) + call.get(at).value());
      }
    }
    return arguments;
  }

  private static ColumnStatistics column(Map<String, String> call) {
    return new ColumnStatistics(
        number(call, "null_frac"),
        (int) number(call, "avg_width"),
        number(call, "n_distinct"),
        call.containsKey("correlation")
            ? OptionalDouble.of(number(call, "correlation"))
            : OptionalDouble.empty(),
        numbers(call, "most_common_freqs"),
        call.getOrDefault("most_common_vals", ""),
        call.getOrDefault("histogram_bounds", ""),
        new ColumnStatistics.Elements(
            call.getOrDefault("most_common_elems", ""),
            numbers(call, "most_common_elem_freqs"),
            numbers(call, "elem_count_histogram")));
  }

  private static double number(Map<String, String> call, String name) {
    return Double.parseDouble(call.getOrDefault(name, "0"));
  }

  private static List<Double> numbers(Map<String, String> call, String name) {
    return Stream.of(StringUtils.split(call.getOrDefault(name, ""), "{,}"))
        .map(Double::valueOf)
        .toList();
  }
}
