package io.github.planfacts.cli;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.machine.SideBySide;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.RunPosition;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.StoryResult;
import io.github.planfacts.story.format.StoryFile;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs each server's stories in turn, and the servers side by side. */
final class StoryRun {
  private final Map<ServerSpec, List<StoryFile>> byServer;
  private final RunFiles files;
  private final Configuration configuration;
  private final BooleanSupplier isStopping;
  private final ClaimsTable table;
  private final Set<Exit> exits = ConcurrentHashMap.newKeySet();

  /** A story that takes times holds this alone. All other work shares it. */
  private final ReadWriteLock machine = new ReentrantReadWriteLock(true);

  StoryRun(
      Map<ServerSpec, List<StoryFile>> byServer,
      RunFiles files,
      Configuration configuration,
      BooleanSupplier isStopping) {
    this.byServer = byServer;
    this.files = files;
    this.configuration = configuration;
    this.isStopping = isStopping;
    this.table = new ClaimsTable(List.copyOf(byServer.keySet()));
  }

  void run() {
    try (RunPosition position =
        new RunPosition(byServer.values().stream().mapToLong(List::size).sum())) {
      SideBySide.forEach(
          byServer.entrySet(), work -> runOn(work.getKey(), work.getValue(), position));
    }
  }

  ClaimsTable table() {
    return table;
  }

  /** A run in which every story was skipped had no server that could test them. */
  Exit exit() {
    return exits.isEmpty() ? Exit.NO_SERVER : Collections.min(exits);
  }

  private void runOn(ServerSpec spec, List<StoryFile> stories, RunPosition position) {
    Optional<PostgresServer> started =
        isStopping.getAsBoolean()
            ? Optional.empty()
            : holding(machine.readLock(), () -> start(spec, stories));
    started.ifPresent(
        server -> {
          try (server) {
            for (StoryFile story : stories) {
              position.start(story.name());
              Lock lock =
                  story.needsQuiet(configuration) ? machine.writeLock() : machine.readLock();
              StoryResult result =
                  holding(
                      lock,
                      () ->
                          Progress.during(
                              "Running on " + server, () -> StoryResult.of(story, server, files)));
              if (isStopping.getAsBoolean()) {
                return;
              }
              position.end(1);
              Ending.exitOf(result).ifPresent(exits::add);
              publish(spec, result, true);
            }
          }
        });
  }

  private Optional<PostgresServer> start(ServerSpec spec, List<StoryFile> stories) {
    try {
      PostgresServer server = spec.start();
      files.metadata(server.toString(), server.metadata());
      return Optional.of(server);
    } catch (RuntimeException e) {
      if (!(e instanceof SetupException) && !TestSignals.isSkip(e)) {
        throw e;
      }
      exits.add(Exit.NO_SERVER);
      for (StoryFile story : stories) {
        publish(
            spec,
            StoryResult.notRun(story.name(), spec.toString(), e, files),
            story.equals(stories.get(0)));
      }
      return Optional.empty();
    }
  }

  private synchronized void publish(ServerSpec server, StoryResult result, boolean inDetail) {
    files.record(result.test());
    table.add(server, result);
    Progress.say(
        "%s: %s, on %s"
            .formatted(ClaimsTable.verdict(result), result.test().story(), result.test().server()));
    if (!result.test().answer().sentence().isEmpty()) {
      System.out.print(result.test().answer().sentence().indent(2));
    }
    if (inDetail) {
      Ending.printFailures(result);
    }
  }

  private static <T> T holding(Lock lock, Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }
}
