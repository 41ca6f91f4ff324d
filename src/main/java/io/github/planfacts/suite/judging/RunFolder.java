package io.github.planfacts.suite.judging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.jr.ob.JSON;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.IOConsumer;

/** The folder of results, as the JVMs of one build share it. One of them holds it at a time. */
final class RunFolder implements AutoCloseable {
  /** It marks the reports as ours, so its name stays. Only the JVMs of one run read its parts. */
  private static final String PARTS = ".planfacts-audit-1";

  /** A name that does not come back would otherwise leave its component empty. */
  private static final JSON STRICT = JSON.std.with(JSON.Feature.FAIL_ON_UNKNOWN_BEAN_PROPERTY);

  private final Path results;
  private final Path parts;
  private final FileChannel lock;

  private RunFolder(Path results, Path parts, FileChannel lock) {
    this.results = results;
    this.parts = parts;
    this.lock = lock;
  }

  /**
   * Waits for the folder, and clears what an earlier run left.
   *
   * @param reports the names of the files that a run writes there
   */
  static RunFolder open(Path results, String runId, Collection<String> reports) throws IOException {
    Path own = results.resolve(PARTS);
    for (String name : reports) {
      if (Files.exists(results.resolve(name)) && !Files.exists(own)) {
        throw new SetupException(
            results.resolve(name)
                + " is in the way, and planfacts did not write it. Move it, or choose another folder with -Dplanfacts.results=DIR.");
      }
    }
    Files.createDirectories(own);
    FileChannel lock = FileChannel.open(own.resolve("lock"), CREATE, WRITE);
    try {
      lock.lock();
      Path parts = own.resolve(DigestUtils.sha1Hex(runId));
      if (!Files.exists(parts)) {
        try (Stream<Path> earlier = Files.list(own)) {
          IOConsumer.forAll(WorkArea::delete, earlier.filter(Files::isDirectory).toList());
        }
        IOConsumer.forAll(name -> Files.deleteIfExists(results.resolve(name)), reports);
        Files.createDirectory(parts);
      }
      return new RunFolder(results, parts, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Adds this JVM's part, and returns all so far by the id of their process. */
  Map<Long, Part> join(Part part) throws IOException {
    replace(parts.resolve(ProcessHandle.current().pid() + ".part"), STRICT.asBytes(part));
    Map<Long, Part> all = new TreeMap<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(parts, "*.part")) {
      for (Path file : files) {
        all.put(
            Long.valueOf(FilenameUtils.getBaseName(file.toString())),
            STRICT.beanFrom(Part.class, Files.readAllBytes(file)));
      }
    }
    return all;
  }

  void write(String name, String text) throws IOException {
    replace(results.resolve(name), text.getBytes(UTF_8));
  }

  /** A reader, or a JVM that is killed, never meets half a file. */
  static void replace(Path file, byte[] content) throws IOException {
    Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    Path draft = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID());
    try {
      Files.move(Files.write(draft, content), file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
