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
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.IOConsumer;

/** The folder of results, as the JVMs of one build share it. One of them holds it at a time. */
final class RunFolder implements AutoCloseable {
  /** It marks the reports as ours, so its name stays. Only the JVMs of one run read its parts. */
  private static final String PARTS = ".planfacts-audit-1";

  private static final String PART = ".part";
  private static final String RUNNING = ".running";
  private static final long OWN_PID = ProcessHandle.current().pid();

  /** A name that does not come back would otherwise leave its component empty. */
  private static final JSON STRICT = JSON.std.with(JSON.Feature.FAIL_ON_UNKNOWN_BEAN_PROPERTY);

  private final Path results;
  private final Path parts;
  private final Collection<String> reports;
  private final FileChannel lock;

  private RunFolder(Path results, Path parts, Collection<String> reports, FileChannel lock) {
    this.results = results;
    this.parts = parts;
    this.reports = reports;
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
      RunFolder folder = new RunFolder(results, parts, reports, lock);
      if (!Files.exists(parts)) {
        try (Stream<Path> earlier = Files.list(own)) {
          IOConsumer.forAll(WorkArea::delete, earlier.filter(Files::isDirectory).toList());
        }
        folder.deleteReports();
        Files.createDirectory(parts);
      }
      return folder;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Tells the other JVMs that this one has yet to add its part. */
  void announce() throws IOException {
    Files.writeString(parts.resolve(OWN_PID + RUNNING), "");
  }

  /** Adds this JVM's part, and returns all so far. */
  List<Part> join(Part part) throws IOException {
    replace(parts.resolve(OWN_PID + PART), STRICT.asBytes(part));
    Files.deleteIfExists(parts.resolve(OWN_PID + RUNNING));
    List<Part> all = new ArrayList<>();
    for (long pid : pids(PART)) {
      all.add(partOf(pid));
    }
    return all;
  }

  /** Drops each part of another JVM that ran any of these tests, and the reports made from it. */
  void forgetEarlierRunsOf(TestsRun tests) throws IOException {
    Set<String> planned = Set.copyOf(tests.planned());
    for (long pid : pids(PART)) {
      if (pid != OWN_PID && partOf(pid).tests().planned().stream().anyMatch(planned::contains)) {
        Files.delete(parts.resolve(pid + PART));
        deleteReports();
      }
    }
  }

  /** Whether a JVM that is alive has yet to add its part. */
  boolean awaitsAPart() throws IOException {
    return pids(RUNNING).stream().anyMatch(pid -> ProcessHandle.of(pid).isPresent());
  }

  /** The processes that have added their parts. */
  Set<Long> joined() throws IOException {
    return pids(PART);
  }

  /** The list as it was before any JVM of this run changed it. */
  Accepted atTheStart(Accepted now) throws IOException {
    AcceptedFile copy = new AcceptedFile(parts.resolve("accepted.txt"));
    if (!Files.exists(copy.path())) {
      copy.write(now);
    }
    return copy.read();
  }

  private Part partOf(long pid) throws IOException {
    return STRICT.beanFrom(Part.class, Files.readAllBytes(parts.resolve(pid + PART)));
  }

  private Set<Long> pids(String suffix) throws IOException {
    Set<Long> pids = new TreeSet<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(parts, "*" + suffix)) {
      files.forEach(file -> pids.add(Long.valueOf(FilenameUtils.getBaseName(file.toString()))));
    }
    return pids;
  }

  private void deleteReports() throws IOException {
    IOConsumer.forAll(name -> Files.deleteIfExists(results.resolve(name)), reports);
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
