package io.github.planfacts.stories;

import io.github.planfacts.junit.SqlStories;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Order;

@DisplayName("Stories in SQL")
// JUnit starts the last class first. This one takes both lanes, so the others then queue in order.
@Order(Integer.MAX_VALUE)
class SqlStoriesIT {
  @SqlStories
  void stories() {}
}
