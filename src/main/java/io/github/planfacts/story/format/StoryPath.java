package io.github.planfacts.story.format;

import io.github.planfacts.SetupException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where a story is.
 *
 * @param name its path below the folder that it was found in
 */
public record StoryPath(Path path, String name) {
  /** The files, and the SQL files in the folders, without those that only serve to be included. */
  public static List<StoryPath> find(List<Path> filesAndFolders) {
    Map<Path, StoryPath> found = new LinkedHashMap<>();
    for (Path given : filesAndFolders) {
      if (!Files.exists(given)) {
        throw new SetupException(
            "There is no file or folder " + given.toAbsolutePath() + ". Check its path.");
      }
      for (StoryPath story :
          Files.isDirectory(given)
              ? in(given)
              : List.of(new StoryPath(given, String.valueOf(given.getFileName())))) {
        found.putIfAbsent(identity(story.path()), story);
      }
    }
    boolean namesDiffer =
        found.values().stream().map(StoryPath::name).distinct().count() == found.size();
    return found.values().stream()
        .map(story -> namesDiffer ? story : new StoryPath(story.path(), story.path().toString()))
        .toList();
  }

  public StoryFile read() {
    StoryFile story = StoryFile.read(path, name);
    story.requireClaim();
    return story;
  }

  private static List<StoryPath> in(Path folder) {
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      files =
          all.filter(
                  file ->
                      !Files.isDirectory(file)
                          && String.valueOf(file.getFileName()).matches("(?is)[^.].*\\.sql"))
              .sorted()
              .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new SetupException("Could not read the folder " + folder + ": " + e.getMessage(), e);
    }
    Set<Path> included = new HashSet<>();
    Set<Path> plain = new HashSet<>();
    for (Path file : files) {
      try {
        StoryScanner scanned = new StoryScanner(file);
        scanned.included.forEach(other -> included.add(identity(other)));
        if (scanned.directives.isEmpty()) {
          plain.add(file);
        }
      } catch (SetupException ignored) {
        // It counts as a story, and reading that tells of the mistake.
      }
    }
    List<StoryPath> stories =
        files.stream()
            .filter(file -> !plain.contains(file) || !included.contains(identity(file)))
            .map(
                file ->
                    new StoryPath(
                        file, folder.relativize(file).toString().replace(File.separatorChar, '/')))
            .toList();
    if (stories.isEmpty()) {
      throw new SetupException(
          "The folder " + folder.toAbsolutePath() + " has no story. Their names end in .sql.");
    }
    return stories;
  }

  private static Path identity(Path file) {
    return file.toAbsolutePath().normalize();
  }
}
