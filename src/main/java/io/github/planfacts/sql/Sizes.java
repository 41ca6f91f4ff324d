package io.github.planfacts.sql;

import io.github.planfacts.Internal;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.server.sizes.SizeFile;
import io.github.planfacts.sql.sizes.SizeSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The sizes and statistics of a production database, for {@link Sql#at}. Immutable.
 *
 * <pre>{@code
 * Sizes sizes = Sizes.read(Path.of("src/test/resources/production.sizes")); // or Sizes.assumed()
 * assertThat(db.explain(Sql.of("SELECT * FROM orders WHERE id = ?", 7).at(sizes))).looksUpByIndex("orders");
 * }</pre>
 */
public final class Sizes {
  private final SizeSource source;

  private Sizes(SizeSource source) {
    this.source = source;
  }

  /**
   * Sizes that need nothing from production. Each table has a million rows, unless it is a lookup
   * table such as one of countries. The statistics follow from its keys, constraints, types and
   * rows.
   */
  public static Sizes assumed() {
    return of(Optional.empty());
  }

  /**
   * The sizes in a file that {@code export-sizes.sql} printed, or that {@code pg_dump --statistics}
   * wrote. What the file lacks, such as a new table, is assumed.
   *
   * <p>An export lacks the histograms of range types. It has the statistics of an index's
   * expression only if the owner made it, and those of a table with row security only if the
   * policies spare the exporting role.
   *
   * @throws io.github.planfacts.SetupException if the file is missing, cut off or of another kind
   */
  public static Sizes read(Path file) {
    return of(Optional.of(SizeFile.read(file)));
  }

  private static Sizes of(Optional<SizeFile> file) {
    return new Sizes(SizeSource.of(file, Configuration.read().allowsRealData()));
  }

  /** With these tables assumed to stay as small as they are. A size from a file is kept. */
  public Sizes small(String... tables) {
    return new Sizes(source.declaring(List.of(tables), List.of()));
  }

  /** With these tables assumed to be large, though they look like lookup tables. */
  public Sizes large(String... tables) {
    return new Sizes(source.declaring(List.of(), List.of(tables)));
  }

  /**
   * With leave to plan on a database that looks like a real one, because a table has over 100,000
   * rows or 100 MB. Otherwise that is refused, in case it is production.
   */
  public Sizes onRealData() {
    return new Sizes(source.allowingRealData());
  }

  @Override
  public String toString() {
    return source.label();
  }

  @Internal
  public SizeSource source() {
    return source;
  }
}
