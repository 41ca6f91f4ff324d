package io.github.planfacts.story;

import io.github.planfacts.Internal;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.format.StoryFile;
import java.util.List;
import java.util.function.Function;

/**
 * Decides which servers a story runs on.
 *
 * @hidden
 */
@Internal
public final class StoryServers {
  private StoryServers() {}

  /**
   * Those that the story names, unless the settings choose one server.
   *
   * @param ofVersion gives the server for a version that comes without a kind
   */
  public static List<ServerSpec> of(StoryFile story, Function<String, ServerSpec> ofVersion) {
    Configuration configuration = Configuration.read();
    boolean isChosen =
        configuration.value(Setting.VERSION).isPresent()
            || configuration.value(Setting.IMAGE).isPresent()
            || !configuration
                .value(Setting.SERVER)
                .orElse("auto")
                .matches("auto|embedded|container");
    return isChosen
        ? List.of(ofVersion.apply(Versions.DEFAULT))
        : named(story.servers(), ofVersion);
  }

  /** The servers of these versions and builds. */
  public static List<ServerSpec> named(List<String> names, Function<String, ServerSpec> ofVersion) {
    return names.stream()
        .map(name -> name.contains(":") ? ServerSpec.ofBuild(name) : ofVersion.apply(name))
        .distinct()
        .toList();
  }
}
