package io.github.planfacts.audit;

import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.rules.Rules;
import io.github.planfacts.audit.rules.WasteFinder;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.FilterShares;
import io.github.planfacts.audit.waste.TableSize;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.TableFacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The plans that a real server gave for one example, with its answers to the questions that the
 * search for waste asked.
 */
final class SavedPlans implements DatabaseQuestions {
  private static final Path FILE = RuleExample.FOLDER.resolve("saved-plans.jsonl");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .build();

  /** Keys that change with each run or say nothing, and would make up most of the file. */
  private static final Pattern NOISE =
      Pattern.compile(
          ",\"((?!Shared Hit)[\\w ]+ Blocks\":0|(Async Capable|Parallel Aware|Disabled)\":false|[\\w ]+ Time\":[\\d.]+)(?=[,}])");

  private final Line line;
  private final Optional<DatabaseQuestions> server;

  private record Line(
      String example,
      List<Object> plans,
      Map<String, TableFacts> tables,
      Map<String, TableSize> sizes,
      Map<String, List<Double>> numbers) {}

  private SavedPlans(Line line, Optional<DatabaseQuestions> server) {
    this.line = line;
    this.server = server;
  }

  /** Asks the server, and keeps what it says. */
  static SavedPlans recording(RuleExample example, List<String> plans, DatabaseQuestions server) {
    List<Object> trees = plans.stream().map(plan -> JSON.readValue(plan, Object.class)).toList();
    return new SavedPlans(
        new Line(example.key(), trees, new TreeMap<>(), new TreeMap<>(), new TreeMap<>()),
        Optional.of(server));
  }

  static Map<String, SavedPlans> read() throws IOException {
    return Files.readAllLines(FILE).stream()
        .map(text -> JSON.readValue(text, Line.class))
        .collect(Collectors.toMap(Line::example, line -> new SavedPlans(line, Optional.empty())));
  }

  static void write(List<SavedPlans> all) throws IOException {
    Files.write(
        FILE,
        all.stream()
            .map(next -> NOISE.matcher(JSON.writeValueAsString(next.line)).replaceAll(""))
            .toList());
  }

  /** What the rules say of each waste, the heaviest first. */
  List<Diagnosis> diagnoses(String statement) throws SQLException {
    List<Waste> wastes = new ArrayList<>();
    for (Object tree : line.plans()) {
      Plan plan = Plan.fromJson(JSON.writeValueAsString(tree));
      Waste.Nested nested =
          new Waste.Nested(plan.queryText(), plan.queryText().contains(" OPERATOR("));
      for (Waste waste : new WasteFinder(plan, statement, 1).wastes(this)) {
        wastes.add(
            new FilterShares(this, true).addTo(nested.isOfForeignKey() ? waste.in(nested) : waste));
      }
    }
    return wastes.stream()
        .sorted(Comparator.comparingDouble(waste -> -waste.lost().weight()))
        .flatMap(waste -> Rules.diagnose(waste).stream())
        .toList();
  }

  @Override
  public List<TableFacts> tables(Set<String> names, Set<String> schemas, Set<String> words)
      throws SQLException {
    if (server.isPresent()) {
      server
          .get()
          .tables(names, schemas, words)
          .forEach(table -> line.tables().put(table.name(), table));
    }
    return names.stream().map(name -> saved(line.tables(), name)).toList();
  }

  @Override
  public TableSize size(TableFacts table) throws SQLException {
    if (server.isPresent()) {
      line.sizes().put(table.root(), server.get().size(table));
    }
    return saved(line.sizes(), table.root());
  }

  @Override
  public Optional<List<Double>> numbers(String query) throws SQLException {
    if (server.isPresent()) {
      line.numbers().put(query, server.get().numbers(query).orElse(List.of()));
    }
    return Optional.of(saved(line.numbers(), query)).filter(row -> !row.isEmpty());
  }

  @Override
  public Optional<Double> estimate(String query) {
    throw new IllegalStateException(
        "The waste of an executed plan is counted, not estimated: " + query);
  }

  static <T> T saved(Map<String, T> answers, String question) {
    return Objects.requireNonNull(
        answers.get(question),
        "Nothing is saved for "
            + question
            + ". Run ./mvnw verify -Pchecks -Dit.test=RulesCheck -Drules.save");
  }
}
