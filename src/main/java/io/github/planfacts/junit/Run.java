package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.report.evidence.AllureReport;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.evidence.TestRecord;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.junit.platform.commons.support.ReflectionSupport;

/** What all the plan tests of one JUnit run share: servers, datasets and the results folder. */
final class Run implements AutoCloseable {
  private final boolean hasAllure =
      ReflectionSupport.tryToLoadClass("io.qameta.allure.Allure").toOptional().isPresent();
  private final Configuration configuration;

  private final RunFiles files;
  private final Map<ServerSpec, PostgresServer> servers = new HashMap<>();
  private final Map<ServerSpec, SetupException> failedStarts = new HashMap<>();
  private final Map<Class<?>, Dataset> datasets =
      new HashMap<>(Map.of(Dataset.class, Dataset.empty()));

  Run(Configuration configuration) {
    this.configuration = configuration;
    files = new RunFiles(configuration.results(), configuration);
  }

  Configuration configuration() {
    return configuration;
  }

  void publish(TestRecord test, Journal evidence) {
    files.add(test);
    if (hasAllure) {
      AllureReport.add(test, evidence);
    }
  }

  RunFiles files() {
    return files;
  }

  /** A server that would not start is not tried again: each test gets the same error at once. */
  synchronized PostgresServer server(ServerSpec spec) {
    SetupException failure = failedStarts.get(spec);
    if (failure != null) {
      throw new SetupException(String.valueOf(failure.getMessage()), failure.getCause());
    }
    return servers.computeIfAbsent(spec, this::start);
  }

  private PostgresServer start(ServerSpec spec) {
    try {
      PostgresServer server = spec.start();
      Progress.say("Using " + server);
      files.metadata(server.toString(), server.metadata());
      return server;
    } catch (SetupException e) {
      failedStarts.put(spec, e);
      throw e;
    }
  }

  synchronized Dataset dataset(Class<? extends Dataset> type) {
    return datasets.computeIfAbsent(type, key -> instantiate(type));
  }

  private static Dataset instantiate(Class<? extends Dataset> type) {
    if (Arrays.stream(type.getDeclaredConstructors())
        .noneMatch(next -> next.getParameterCount() == 0)) {
      throw new SetupException(
          "The dataset %s needs a constructor that takes nothing. If it is nested, make it static."
              .formatted(type.getName()));
    }
    return ReflectionSupport.newInstance(type);
  }

  @Override
  public synchronized void close() throws IOException {
    try (files) {
      IOConsumer.forAll(Run::stop, servers.values());
    } finally {

      Progress.say(files.closingLines());
      Progress.say("Results: " + files.folder());
      Environment.property("allure.report.directory")
          .ifPresent(report -> Progress.say("Report:  " + Path.of(report, "index.html")));
    }
  }

  // As an IOException, so that forAll goes on to the other servers.
  private static void stop(PostgresServer server) throws IOException {
    try {
      server.close();
    } catch (SetupException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
