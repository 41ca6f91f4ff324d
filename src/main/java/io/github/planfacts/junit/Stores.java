package io.github.planfacts.junit;

import io.github.planfacts.base.config.Configuration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What lives in JUnit's stores: made on demand, and closed with its context. */
final class Stores {
  private Stores() {}

  static Run run(ExtensionContext context) {
    return owned(context.getRoot(), Run.class, () -> new Run(Configuration.readChecked()));
  }

  /** The contexts of the test's class and of those around it, the outermost first. */
  static List<ExtensionContext> classes(ExtensionContext context) {
    List<ExtensionContext> classes = new ArrayList<>();
    for (ExtensionContext next = context; next != null; next = next.getParent().orElse(null)) {
      if (next.getElement().filter(Class.class::isInstance).isPresent()) {
        classes.add(0, next);
      }
    }
    return classes;
  }

  static ClassFixture fixture(ExtensionContext context) {
    List<ExtensionContext> classes = classes(context);
    Run run = run(context);
    int last = classes.size() - 1;
    return owned(
        classes.get(last),
        ClassFixture.class,
        () -> new ClassFixture(run, classes, () -> fixture(classes.get(last - 1))));
  }

  /** A resource of this very context, closed with it. */
  static <T extends AutoCloseable> T owned(
      ExtensionContext context, Class<T> type, Supplier<T> create) {
    return type.cast(
        store(context)
            .getOrComputeIfAbsent(type, key -> new Owned(create.get()), Owned.class)
            .value());
  }

  // Look-ups climb to the parent's store, so each context gets a namespace of its own.
  static ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(ExtensionContext.Namespace.create(Stores.class, context.getUniqueId()));
  }

  /** Before 5.13, JUnit closes only a CloseableResource. */
  @SuppressWarnings({"deprecation", "try"})
  private record Owned(AutoCloseable value)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() throws Exception {
      value.close();
    }
  }
}
