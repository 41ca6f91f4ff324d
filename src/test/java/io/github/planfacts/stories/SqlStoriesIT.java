package io.github.planfacts.stories;

import io.github.planfacts.junit.SqlStories;
import org.junit.jupiter.api.DisplayName;

@DisplayName("Stories in SQL")
class SqlStoriesIT {
  @SqlStories
  void stories() {}
}
