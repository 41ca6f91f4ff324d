package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.StoryResult;
import io.github.planfacts.story.StoryServers;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.StoryPath;
import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Turns the files of {@link SqlStories} into tests. */
final class SqlStoriesExtension implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    String folder =
        AnnotationSupport.findAnnotation(context.getRequiredTestMethod(), SqlStories.class)
            .orElseThrow()
            .value();
    Run run = Stores.run(context);
    String wanted = run.configuration().value(Setting.STORY).orElse("");
    List<StoryPath> all = StoryPath.find(List.of(Path.of(folder)));
    List<StoryPath> chosen =
        all.stream()
            .filter(
                story -> story.path().toString().replace(File.separatorChar, '/').contains(wanted))
            .toList();
    if (chosen.isEmpty()) {
      throw new SetupException(
          "No story in %s has '%s' in its path.%s"
              .formatted(
                  folder,
                  wanted,
                  Text.suggestion(wanted, all.stream().map(StoryPath::name).toList())));
    }
    return chosen.stream().flatMap(story -> tests(story, run));
  }

  /** A file with a mistake is a test that fails, so that the other stories still run. */
  private static Stream<StoryTest> tests(StoryPath file, Run run) {
    try {
      StoryFile story = file.read();
      List<ServerSpec> servers = StoryServers.of(story, ServerSpec::fromSettings);
      return servers.stream()
          .map(
              server ->
                  new StoryTest(
                      story.claim() + (servers.size() > 1 ? " (" + server + ")" : ""),
                      run,
                      () -> result(story, server, run)));
    } catch (SetupException e) {
      return Stream.of(
          new StoryTest(
              file.name(),
              run,
              () -> StoryResult.notRun(file.name(), "no server", e, run.files())));
    }
  }

  private static StoryResult result(StoryFile story, ServerSpec server, Run run) {
    try {
      return StoryResult.of(story, run.server(server), run.files());
    } catch (SetupException | TestAbortedException e) {
      return StoryResult.notRun(story.name(), server.toString(), e, run.files());
    }
  }

  private record StoryTest(String name, Run run, Supplier<StoryResult> story)
      implements TestTemplateInvocationContext, InvocationInterceptor {
    @Override
    public String getDisplayName(int invocationIndex) {
      return name;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public void interceptTestTemplateMethod(
        Invocation<Void> invocation,
        ReflectiveInvocationContext<Method> method,
        ExtensionContext context)
        throws Throwable {
      StoryResult result = story.get();
      run.publish(result.test(), result.evidence());
      result.failure().ifPresent(ExceptionUtils::rethrow);
      invocation.proceed();
    }
  }
}
