package io.github.planfacts.server.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.planfacts.SetupException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;

/**
 * A patch file, read once so that it cannot change during a build.
 *
 * @param text a character for each byte, since a patch may hold any encoding
 */
record Patch(Path file, String text) {
  private static final int MOST_MEGABYTES = 64;
  private static final Pattern CHANGE =
      Pattern.compile("(?m)^(@@ -\\d|\\*{15}|\\d+(,\\d+)?[acd]\\d|diff --git )");
  private static final Pattern COMMIT = Pattern.compile("(?m)^(?=From \\p{XDigit}{40})");
  private static final Pattern FILE_NAME =
      Pattern.compile("(?m)^(?:\\+\\+\\+|---|Index:|rename to) \"?([^\\s\"]+)");

  /** The oldest format of diff names its files only in this line, which patch does not read. */
  private static final Pattern NORMAL_DIFF =
      Pattern.compile("(?m)^diff .* (\\S+)(?=\\n\\d+(,\\d+)?[acd]\\d)");

  static Patch read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new SetupException(
          "There is no patch file "
              + file
              + ". Name each patch's file, in the order to apply them.");
    }
    if (Files.size(file) > MOST_MEGABYTES << 20) {
      throw new SetupException(
          "%s is over %s MB, the limit for a patch. Apply it to a tree, and name that tree."
              .formatted(file, MOST_MEGABYTES));
    }
    try (InputStream bytes = BOMInputStream.builder().setPath(file).get()) {
      String text = new String(bytes.readAllBytes(), ISO_8859_1);
      // Only some lines end so in a patch of a file that has CRLF itself.
      boolean savedWithCrlf = text.lines().count() <= StringUtils.countMatches(text, "\r\n") + 1;
      Patch patch = new Patch(file, savedWithCrlf ? text.replace("\r\n", "\n") : text);
      if (!patch.isEmpty() && !CHANGE.matcher(patch.text).find()) {
        throw new SetupException(
            file
                + " holds no change. Save the output of git format-patch, git diff or diff -u, uncompressed and not as UTF-16.");
      }
      return patch;
    }
  }

  boolean isEmpty() {
    return text.isBlank();
  }

  /** Every line of context has to match, as for git apply. */
  void applyTo(Path tree, BuildTools tools) throws IOException {
    // One run of patch cannot rename a file that an earlier commit of the series changed.
    for (String commit :
        COMMIT.splitAsStream(text).filter(part -> CHANGE.matcher(part).find()).toList()) {
      apply(NORMAL_DIFF.matcher(commit).replaceAll("Index: $1"), tree, tools);
    }
  }

  private void apply(String named, Path tree, BuildTools tools) throws IOException {
    Path input = tree.resolveSibling("next.patch");
    Files.writeString(input, named.endsWith("\n") ? named : named + "\n", ISO_8859_1);
    tools.run(
        BuildStep.PATCH,
        String.valueOf(file.getFileName()),
        tree,
        List.of(
            "patch",
            "-p" + foldersToStrip(named, tree),
            "--forward",
            "--batch",
            "--fuzz=0",
            "--no-backup-if-mismatch",
            "--input=" + input));
  }

  /** Takes the number that leads its file names deepest into the tree. Git's own is 1. */
  private static int foldersToStrip(String text, Path tree) {
    List<List<String>> names =
        FILE_NAME
            .matcher(text)
            .results()
            .map(name -> List.of(name.group(1).split("/+")))
            .distinct()
            .toList();
    int best = 1;
    for (int strip = 0; strip < names.stream().mapToInt(List::size).max().orElse(0); strip++) {
      if (partsFound(names, strip, tree) > partsFound(names, best, tree)) {
        best = strip;
      }
    }
    return best;
  }

  private static int partsFound(List<List<String>> names, int strip, Path tree) {
    int found = 0;
    for (List<String> name : names) {
      File place = tree.toFile();
      for (String part : name.subList(Math.min(strip, name.size()), name.size())) {
        place = new File(place, part);
        if (part.matches("\\.{0,2}") || !place.exists()) {
          break;
        }
        found++;
      }
    }
    return found;
  }
}
