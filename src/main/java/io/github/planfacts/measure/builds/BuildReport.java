package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.evidence.Machine;
import io.github.planfacts.report.run.EvidenceListener;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reports a comparison of builds, as text narrow enough for an email, and as files. */
public final class BuildReport {
  private static final String CUT_LEGEND =
      "A line that ends in a backslash was too long for a mail. Join it to the next, without the backslash.";
  private static final String TIME_LEGEND =
      "A time is the client's, from sending a statement to its last row. Planning's is the server's own.";

  private final PerServer<Build> builds;
  private final BuildFlags flags;
  private final BuildSettings settings;
  private final FunctionSizes sizes;
  private final Reproduction reproduction;

  /**
   * What has been measured so far.
   *
   * @param notes what was done to the databases, and with which programs
   */
  public record Results(
      List<QueryResult> queries, List<ScriptResult> scripts, List<String> notes) {}

  public BuildReport(PerServer<Build> builds, Reproduction reproduction) {
    this.builds = builds;
    this.reproduction = reproduction;
    this.flags = new BuildFlags(builds.baseline().flags(), builds.candidate().flags());
    this.settings = BuildSettings.of(builds.baseline().seeded(), builds.candidate().seeded());
    this.sizes =
        new FunctionSizes(
            FunctionSizes.parse(builds.baseline().symbols().orElse("")),
            FunctionSizes.parse(builds.candidate().symbols().orElse("")));
  }

  public String text(Results results) {
    List<QueryResult> queries = results.queries();
    List<String> sections = new ArrayList<>();
    sections.add(heading());
    sections.add(warning().map(Mail::paragraph).orElse(""));
    sections.add(settings.text());
    sections.add(CounterTables.buffers(queries));
    sections.add(TimeTables.statements(queries));
    sections.add(TimeTables.planning(queries));
    results.scripts().forEach(script -> sections.add(TimeTables.script(script)));
    sections.add(legend(results));
    sections.add(CounterTables.instructions(queries));
    sections.add(CounterTables.functions(queries));
    sections.add(sizes.text());
    sections.add(
        Stream.concat(results.notes().stream(), queries.stream().flatMap(BuildReport::notes))
            .map(Mail::paragraph)
            .collect(Collectors.joining()));
    sections.add(
        flags.shared().isEmpty()
            ? ""
            : Mail.paragraph("Both builds have:\n" + String.join("\n", flags.shared())));
    sections.add(reproduction.text());
    String text =
        sections.stream().filter(section -> !section.isEmpty()).collect(Collectors.joining("\n"));
    String cut = Mail.cut(text);
    return cut.equals(text) ? text : Mail.paragraph(CUT_LEGEND) + "\n" + cut;
  }

  public void tell(EvidenceListener listener, Results results) {
    listener.onServers(builds.baseline() + " against " + builds.candidate());
    listener.onFile("builds.txt", text(results));
    listener.onFile("build_flags.csv", flags.csv());
    listener.onFile("build_functions.csv", sizes.csv());
    if (results.queries().stream().anyMatch(query -> query.instructions().isPresent())) {
      listener.onFile("build_instructions.csv", CounterTables.functionsCsv(results.queries()));
    }
    warning().ifPresent(listener::onNote);
    results.notes().stream().filter(note -> note.startsWith("Warning")).forEach(listener::onNote);
  }

  private String heading() {
    Map<String, String> machine = Machine.describe();
    String memory =
        Optional.ofNullable(machine.get("memory_bytes"))
            .map(bytes -> ", " + Math.round(Double.parseDouble(bytes) / (1 << 30)) + " GB")
            .orElse("");
    String checksums =
        Stream.of(builds.baseline(), builds.candidate())
            .flatMap(build -> build.server().metadata().getOrDefault("sha256", "").lines())
            .distinct()
            .collect(Collectors.joining("\n"));
    return Mail.labelled("baseline:  ", builds.baseline().toString())
        + Mail.labelled("candidate: ", builds.candidate().toString())
        + (checksums.isEmpty() ? "" : Mail.labelled("SHA-256:   ", checksums))
        + Mail.labelled(
            "machine:   ",
            "%s, %s%s, %s, %s"
                .formatted(
                    machine.get("processor"),
                    Text.withUnit(String.valueOf(machine.get("cores")), "cores"),
                    memory,
                    machine.get("os"),
                    machine.get("architecture")))
        + Mail.labelled(
            "measured:  ",
            LocalDate.now(ZoneOffset.UTC)
                + ", by planfacts "
                + Objects.toString(BuildReport.class.getPackage().getImplementationVersion(), ""));
  }

  private Optional<String> warning() {
    return Optional.of(flags.differences())
        .filter(lines -> !lines.isEmpty())
        .map(
            lines ->
                "Warning: the builds were compiled differently, which can outweigh a patch.\n"
                    + String.join("\n", lines));
  }

  private String legend(Results results) {
    boolean hasTimes =
        results.queries().stream()
            .anyMatch(query -> query.latency().isPresent() || query.planning().isPresent());
    return (hasTimes || !results.scripts().isEmpty() ? Mail.paragraph(TimeTables.LEGEND) : "")
        + (hasTimes ? Mail.paragraph(TIME_LEGEND + " " + pinning()) : "");
  }

  private String pinning() {
    Set<String> cores =
        builds.all().stream().flatMap(build -> build.cores().stream()).collect(Collectors.toSet());
    if (cores.size() > 1) {
      return "The sessions could not all be pinned to one core, which may favour a build.";
    }
    return cores.contains("")
        ? "The sessions were not pinned, which takes taskset on Linux."
        : "The sessions were pinned to core " + String.join("", cores) + ".";
  }

  private static Stream<String> notes(QueryResult query) {
    Running running = query.observed().running();
    Stream<String> writing =
        switch (query.latency().isPresent() ? running.mode() : Running.Mode.READ) {
          case COMMITTED -> Stream.of("each run commits, on a new copy of the database.");
          case ROLLED_BACK ->
              Stream.of(
                  "its commit is not timed. Each run is rolled back, since "
                      + running.obstacle()
                      + ".");
          default -> Stream.of();
        };
    return Stream.of(writing, query.observed().warnings().stream(), query.omissions().stream())
        .flatMap(notes -> notes)
        .map(note -> query.name() + ": " + note);
  }
}
