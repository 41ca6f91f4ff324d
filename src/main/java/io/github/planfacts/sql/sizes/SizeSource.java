package io.github.planfacts.sql.sizes;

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
 */
public record SizeSource(
    Optional<SizeFile> file,
    List<String> small,
    List<String> large,
    RealData.Policy realData,
    Optional<String> remark,
    Set<String> told,
    Map<String, String> gaps) {

  public static SizeSource of(Optional<SizeFile> file, boolean allowsRealData) {
    return new SizeSource(
        file,
        List.of(),
        List.of(),
        allowsRealData ? RealData.Policy.ALLOW : RealData.Policy.REFUSE,
        Optional.empty(),
        ConcurrentHashMap.newKeySet(),
        Map.of());
  }

  public SizeSource declaring(List<String> moreSmall, List<String> moreLarge) {
    return new SizeSource(
        file,
        joined(small, moreLarge, moreSmall),
        joined(large, moreSmall, moreLarge),
        realData,
        remark,
        told,
        gaps);
  }

  public SizeSource allowingRealData() {
    return new SizeSource(file, small, large, RealData.Policy.ALLOW, remark, told, gaps);
  }

  /**
   * A database that looks like a real one is planned on a copy of its schema, unless it is allowed.
   */
  public SizeSource copyingRealData() {
    return realData == RealData.Policy.ALLOW
        ? this
        : new SizeSource(file, small, large, RealData.Policy.COPY, remark, told, gaps);
  }

  /** For a copy of the schema, which is ours however much its first rows weigh. */
  public SizeSource onCopy(String why, Map<String, String> itsGaps) {
    return new SizeSource(
        file, small, large, RealData.Policy.ALLOW, Optional.of(why), told, itsGaps);
  }

  /** The words that follow "at". */
  public String label() {
    return file.map(known -> "the sizes in " + known).orElse("assumed sizes");
  }

  private static List<String> joined(List<String> first, List<String> less, List<String> more) {
    return Stream.concat(first.stream().filter(name -> !less.contains(name)), more.stream())
        .distinct()
        .toList();
  }
}
