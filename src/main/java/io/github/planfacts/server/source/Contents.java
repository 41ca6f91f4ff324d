package io.github.planfacts.server.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** The files of a source tree, each by its relative path, with the digest of its bytes. */
record Contents(SortedMap<String, String> digests) {
  /** A change to one of these can change how every file is compiled, and make does not notice. */
  private static final Pattern GOVERNS_ALL =
      Pattern.compile(
          "configure|GNUmakefile\\.in|src/Makefile\\.\\w+(\\.in)?|src/(template|makefiles)/.*|.*\\.mk|.*/pg_config\\w*\\.h\\.in");

  static Contents of(Path tree) throws IOException {
    return of(tree, filesIn(tree));
  }

  static Contents of(Path tree, List<String> files) throws IOException {
    SortedMap<String, String> digests = new TreeMap<>();
    for (String file : files) {
      digests.put(file, digest(tree.resolve(file)));
    }
    return new Contents(digests);
  }

  /** Leaves out links. Those in a PostgreSQL tree are made by its build, and may point anywhere. */
  static List<String> filesIn(Path tree) throws IOException {
    try (Stream<Path> files = Files.walk(tree)) {
      return files
          .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
          .map(file -> tree.relativize(file).toString())
          .toList();
    }
  }

  static String digest(Path file) throws IOException {
    return new DigestUtils("SHA-256").digestAsHex(file);
  }

  static Contents read(Path list) throws IOException {
    SortedMap<String, String> digests = new TreeMap<>();
    for (String entry : Files.readString(list).split("\0", -1)) {
      digests.put(entry.substring(entry.indexOf(' ') + 1), entry.substring(0, entry.indexOf(' ')));
    }
    return new Contents(digests);
  }

  String text() {
    return digests.entrySet().stream()
        .map(file -> file.getValue() + " " + file.getKey())
        .collect(Collectors.joining("\0"));
  }

  /** The files that are new or different here. */
  List<String> changedSince(Contents earlier) {
    return digests.keySet().stream()
        .filter(file -> !Objects.equals(digests.get(file), earlier.digests.get(file)))
        .toList();
  }

  /** Whether make can be trusted to get from a build of the earlier files to one of these. */
  boolean canBeMadeFrom(Contents earlier) {
    return earlier.digests.keySet().stream()
            .allMatch(file -> digests.containsKey(file) || !isCompiled(file))
        && changedSince(earlier).stream().noneMatch(GOVERNS_ALL.asMatchPredicate());
  }

  /** What was made from a file that is gone would stay, and hide that it is missing. */
  private static boolean isCompiled(String file) {
    return !file.matches("doc/.*|.*/(expected|sql|specs|t)/[^/]*");
  }
}
