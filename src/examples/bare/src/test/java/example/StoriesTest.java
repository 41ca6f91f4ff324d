package example;

import io.github.planfacts.junit.SqlStories;

class StoriesTest {
  @SqlStories
  void stories() {}
}
