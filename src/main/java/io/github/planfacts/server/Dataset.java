package io.github.planfacts.server;

import io.github.planfacts.Internal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/**
 * The content of a database. A server seeds each dataset once, into a template, and clones that for
 * every database asked for. Datasets that are {@code equals} share a template.
 */
@FunctionalInterface
public interface Dataset {
  /** Creates and fills the tables in an empty database. */
  void seed(DataSource database) throws SQLException;

  /** The SQL files that it is made from, if any. */
  @Internal
  default List<Path> files() {
    return List.of();
  }

  /**
   * The same content in a database of this locale, such as {@code C} or {@code de_DE.UTF-8},
   * whatever {@code planfacts.locale} says. The default is {@code en_US.UTF-8}, where a plain index
   * does not serve {@code LIKE 'x%'}.
   */
  static Dataset inLocale(String locale, Dataset content) {
    return new LocalizedDataset(content, locale);
  }

  /** A database with nothing in it. */
  static Dataset empty() {
    return EmptyDataset.INSTANCE;
  }

  /**
   * What SQL files make, in this order: pg_dump's plain output, or scripts for psql, gzipped or
   * not. They are streamed, and all goes into the one database. What would reach beyond it, or
   * names a role or a setting that the server lacks, is passed over and told on the console; a
   * shell command is an error. Nothing is analyzed unless a file says so.
   *
   * <p>A file may have a BOM, and be in UTF-16 or in the encoding that its {@code SET
   * client_encoding} names. Each runs in a session of its own. If the first is a {@code pg_dump
   * --create} of a database that sorts as C does, and no locale is named, the database gets C too.
   */
  static Dataset scripts(Path... files) {
    return scripts(List.of(files));
  }

  /** The same as {@link #scripts(Path...)}. */
  static Dataset scripts(List<Path> files) {
    return FileDataset.of(files, false);
  }

  /**
   * A stand-in: a database that plans like the one that {@code pg_dump --no-data --statistics}
   * dumped, and holds no rows. It can be explained; executed plans and timings are refused. It
   * needs {@link Capability#STAND_IN}. Another dataset's {@code seed} may call this one's, and then
   * go on to change the schema.
   *
   * <p>Statistics hold sample values of the real data, so guard the dump as you would the data.
   */
  static Dataset fromStatistics(Path dump) {
    return FileDataset.of(List.of(dump), true);
  }
}
