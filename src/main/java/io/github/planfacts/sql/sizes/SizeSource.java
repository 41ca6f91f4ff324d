package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.server.sizes.SizeFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Where a statement's sizes come from. Without a file, all are assumed.
 *
 * @param remark a sentence that goes with every plan
 * @param told the notes that the console has had, which it is given only once
 * @param gaps on a copy of the schema, a definition that it lacks for each oid of a table
 * @param shape how the data differ from the likeliest guess
 * @param series what its trials share with others, if anything
 */
public record SizeSource(
    Optional<SizeFile> file,
    List<String> small,
    List<String> large,
    RealData.Policy realData,
    Optional<String> remark,
    Set<String> told,
    Map<String, String> gaps,
    Optional<DataShape> shape,
    Optional<SizingSeries> series) {

  public static final String ASSUMED = "assumed sizes";

  public static SizeSource of(Optional<SizeFile> file, boolean allowsRealData) {
    return new SizeSource(
        file,
        List.of(),
        List.of(),
        allowsRealData ? RealData.Policy.ALLOW : RealData.Policy.REFUSE,
        Optional.empty(),
        ConcurrentHashMap.newKeySet(),
        Map.of(),
        Optional.empty(),
        Optional.empty());
  }

  public SizeSource declaring(List<String> moreSmall, List<String> moreLarge) {
    return new SizeSource(
        file,
        joined(small, moreLarge, moreSmall),
        joined(large, moreSmall, moreLarge),
        realData,
        remark,
        told,
        gaps,
        shape,
        series);
  }

  public SizeSource inShape(DataShape other) {
    List<String> grown =
        other.premises().stream()
            .filter(premise -> premise.kind() == DataShape.Kind.LARGE)
            .map(premise -> premise.table().quoted())
            .toList();
    return new SizeSource(
        file,
        small,
        joined(large, List.of(), grown),
        realData,
        remark,
        told,
        gaps,
        Optional.of(other),
        series);
  }

  public SizeSource in(SizingSeries shared) {
    return new SizeSource(
        file, small, large, realData, remark, told, gaps, shape, Optional.of(shared));
  }

  public SizeSource allowingRealData() {
    return new SizeSource(
        file, small, large, RealData.Policy.ALLOW, remark, told, gaps, shape, series);
  }

  /**
   * A database that looks like a real one is planned on a copy of its schema, unless it is allowed.
   */
  public SizeSource copyingRealData() {
    return realData == RealData.Policy.ALLOW
        ? this
        : new SizeSource(
            file, small, large, RealData.Policy.COPY, remark, told, gaps, shape, series);
  }

  /** For a copy of the schema, which is ours however much its first rows weigh. */
  public SizeSource onCopy(String why, Map<String, String> itsGaps) {
    return new SizeSource(
        file, small, large, RealData.Policy.ALLOW, Optional.of(why), told, itsGaps, shape, series);
  }

  /** The words that follow "at". */
  public String label() {
    return file.map(known -> "the sizes in " + known).orElse(ASSUMED);
  }

  private static List<String> joined(List<String> first, List<String> less, List<String> more) {
    return Stream.concat(first.stream().filter(name -> !less.contains(name)), more.stream())
        .distinct()
        .toList();
  }
}
