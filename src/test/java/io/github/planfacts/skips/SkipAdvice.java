package io.github.planfacts.skips;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.opentest4j.TestAbortedException;

/** Ends the reason for a skip with the command that runs that very story, and its disk. */
final class SkipAdvice implements InvocationInterceptor {
  private static final String TIMINGS_ON = "-Dplanfacts.timings=on";
  private static final Pattern ASKED_FOR =
      Pattern.compile("-Dplanfacts\\.(version|timings|scale)=\\w+");

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  private static void proceed(Invocation<Void> invocation, ExtensionContext context)
      throws Throwable {
    try {
      invocation.proceed();
    } catch (TestAbortedException skip) {
      String reason = String.valueOf(skip.getMessage());
      if (reason.startsWith("Inconclusive")) {
        throw skip;
      }
      throw new TestAbortedException(
          advised(reason, context.getRequiredTestClass(), context.getTestMethod()), skip);
    }
  }

  static String advised(String reason, Class<?> story, Optional<Method> test) {
    Needs needs = needs(story, test);
    String selector =
        story.getName().substring(story.getPackageName().length() + 1)
            + test.map(method -> "#" + method.getName()).orElse("");
    String settings =
        Stream.concat(
                Stream.of(needs.settings()).map(setting -> "-D" + setting),
                ASKED_FOR.matcher(reason).results().map(asked -> asked.group()))
            .distinct()
            .map(setting -> " " + setting)
            .collect(Collectors.joining());
    // The console shows a reason's first line, and once is enough for all the timed stories.
    String gap = reason.contains(TIMINGS_ON) ? "\n" : " ";
    return "%s%s%sWith %s GB of free disk, this runs the story: %s./mvnw verify -DskipUnitTests -Dit.test='%s'%s"
        .formatted(
            reason,
            gap,
            needs.remark().isEmpty() ? "" : needs.remark() + " ",
            needs.gigabytes(),
            needs.first().isEmpty() ? "" : needs.first() + " && ",
            selector,
            settings);
  }

  private static Needs needs(Class<?> story, Optional<Method> test) {
    return Stream.<AnnotatedElement>concat(
            test.stream(),
            Stream.<Class<?>>iterate(story, Objects::nonNull, Class::getEnclosingClass))
        .flatMap(element -> Stream.ofNullable(element.getAnnotation(Needs.class)))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(story + " does not say what it @Needs."));
  }
}
