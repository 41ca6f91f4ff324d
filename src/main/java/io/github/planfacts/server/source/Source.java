package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** An archive or a tree of PostgreSQL's source. It is only ever read. */
sealed interface Source {
  /** Stands for its content. */
  String digest();

  /** Is the same for sources whose builds can be made from each other's. */
  String lineage();

  /** Its commit in brackets, and whether it has changed since, or else the empty string. */
  default String revision() {
    return "";
  }

  /** Fills an empty folder, and returns the tree in it. */
  Path copyTo(Path folder, BuildTools tools) throws IOException;

  static Source at(Path path, Duration limit) throws IOException {
    if (Files.isRegularFile(path)) {
      return new Archive(path, Contents.digest(path));
    }
    if (!Files.isDirectory(path)) {
      throw new SetupException(
          "There is no source at "
              + path
              + ". Name PostgreSQL's archive, or the folder that has its configure script.");
    }
    requireConfigure(path, path);
    Path tree = path.toRealPath();
    if (!Files.exists(tree.resolve(".git"))) {
      return new Tree(tree, Contents.of(tree), "");
    }
    Command.Result commit = git(tree, limit, "rev-parse", "--short", "HEAD");
    String changes =
        git(tree, limit, "status", "--porcelain").output().isBlank()
            ? ""
            : ", with uncommitted changes";
    return new Tree(
        tree,
        Contents.of(tree, notIgnored(tree, limit)),
        commit.succeeded() ? " (" + commit.output().strip() + changes + ")" : "");
  }

  /** The files as they are now, committed or not, without what a build has left among them. */
  private static List<String> notIgnored(Path tree, Duration limit) throws IOException {
    Command.Result listed =
        git(tree, limit, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
    if (!listed.succeeded()) {
      throw new SetupException(
          "Git cannot list the files of " + tree + ":\n" + Command.tail(listed.output()));
    }
    return Stream.of(listed.output().split("\0"))
        .filter(file -> Files.isRegularFile(tree.resolve(file), LinkOption.NOFOLLOW_LINKS))
        .toList();
  }

  /** Without its optional locks, git writes nothing. */
  private static Command.Result git(Path tree, Duration limit, String... arguments)
      throws IOException {
    ProcessBuilder git =
        Command.builder(
            Stream.concat(Stream.of("git", "--no-optional-locks"), Stream.of(arguments)).toList(),
            tree);
    git.environment().keySet().removeAll(List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    return Command.run(git, limit);
  }

  private static Path requireConfigure(Path tree, Path source) {
    if (!Files.isRegularFile(tree.resolve("configure"))
        || !Files.isDirectory(tree.resolve("src/backend"))) {
      throw new SetupException(
          source
              + " is not PostgreSQL's source, which has configure and src/backend. For a compiled server, use installation:DIR.");
    }
    return tree;
  }

  record Archive(Path file, String digest) implements Source {
    @Override
    public String lineage() {
      return digest;
    }

    @Override
    public Path copyTo(Path folder, BuildTools tools) throws IOException {
      tools.run(
          BuildStep.UNPACK,
          String.valueOf(file.getFileName()),
          folder,
          List.of("tar", "--no-same-owner", "-xf", file.toString()));
      try (Stream<Path> entries = Files.list(folder)) {
        List<Path> top = entries.toList();
        return requireConfigure(top.size() == 1 ? top.get(0) : folder, file);
      }
    }
  }

  record Tree(Path root, Contents contents, String revision) implements Source {
    @Override
    public String digest() {
      return DigestUtils.sha256Hex(contents.text());
    }

    /** Objects that were compiled in the tree itself must never be taken for changed source. */
    @Override
    public String lineage() {
      return contents.digests().containsKey(BuildTools.CONFIGURED) ? digest() : root.toString();
    }

    @Override
    public Path copyTo(Path folder, BuildTools tools) throws IOException {
      for (String file : contents.digests().keySet()) {
        Path copy = folder.resolve(file);
        Files.createDirectories(copy.getParent());
        Files.copy(root.resolve(file), copy);
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(root.resolve(file)));
        copy.toFile().setWritable(true);
      }
      if (!Contents.of(folder).equals(contents)) {
        throw new SetupException(root + " changed while it was being copied. Run again.");
      }
      return folder;
    }
  }
}
