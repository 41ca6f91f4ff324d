package io.github.planfacts.assertions.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The file of a baseline. */
public record BaselineFile(Path path) {
  /**
   * The shapes that this JVM stored in each file, so that two tests cannot overwrite each other's.
   */
  private static final Map<Path, Set<String>> WRITTEN = new ConcurrentHashMap<>();

  private static final long MOST_BYTES = 20_000_000;

  public static BaselineFile named(String name, Configuration configuration) {
    if (!name.matches("(\\w[\\w.-]{0,99}/){0,9}\\w[\\w.-]{0,99}")) {
      throw new SetupException(
          "'%s' cannot name a baseline. Use letters, digits, - and _, and / for folders, as in orders/by-customer."
              .formatted(Text.brief(name, 100)));
    }
    return new BaselineFile(configuration.baselineDirectory().resolve(name + ".txt"));
  }

  /** The baseline to compare these plans with. It is empty if there is no file. */
  public Optional<Baseline> read(List<Plan> plans) {
    try {
      if (!Files.exists(path)) {
        return Optional.empty();
      }
      if (Files.size(path) > MOST_BYTES) {
        throw new SetupException(
            path + " is over 20 MB, which is too large for a baseline. Guard less in one.");
      }
      String text = new String(Files.readAllBytes(path), UTF_8);
      return Optional.of(BaselineText.parse(path, text, plans));
    } catch (IOException e) {
      throw new SetupException("Could not read " + path + ": " + e, e);
    }
  }

  /** Writes the file unless these plans pass it as it is. One that cannot be read is left alone. */
  public boolean update(List<Plan> plans) {
    Baseline now = Baseline.of(plans, BaselineFormat.NEWEST);
    Set<String> earlier = WRITTEN.putIfAbsent(path, now.byShape().keySet());
    if (earlier != null && !earlier.equals(now.byShape().keySet())) {
      throw new SetupException(
          "This run has already stored other plans in " + path + ". Give each its own name.");
    }
    Optional<Baseline> stored = read(plans);
    if (stored.filter(known -> known.breachesBy(plans).isEmpty()).isPresent()) {
      return false;
    }
    try {
      Files.createDirectories(Objects.requireNonNull(path.toAbsolutePath().getParent()));
      Path draft = path.resolveSibling(path.getFileName() + "." + UUID.randomUUID());
      Files.writeString(
          draft,
          BaselineText.of(
              now.withBudgets(
                  stored
                      .map(known -> known.upgradedFor(plans))
                      .orElse(new Baseline(BaselineFormat.NEWEST, Map.of())))));
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new SetupException("Could not write " + path + ": " + e, e);
    }
    Progress.say("Wrote " + path);
    return true;
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
