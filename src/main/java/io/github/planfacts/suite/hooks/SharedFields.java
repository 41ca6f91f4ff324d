package io.github.planfacts.suite.hooks;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/**
 * A proxy that extends a class has fields of its own, which no constructor has set. This keeps
 * those of the application's class equal to the target's, for code that reads or writes them.
 */
final class SharedFields {
  private static final Pattern LIBRARY =
      Pattern.compile("(org\\.(springframework|postgresql|apache)|com\\.zaxxer)\\..*");

  private final Object target;
  private final Object proxy;
  private final Map<Field, @Nullable Object> lastShared = new HashMap<>();

  SharedFields(DataSource target, Object proxy) {
    this.target = target;
    this.proxy = proxy;
    DataSources.fields(target)
        .filter(field -> field.getDeclaringClass().isInstance(proxy))
        .filter(field -> !LIBRARY.matcher(field.getDeclaringClass().getName()).matches())
        .forEach(field -> lastShared.put(field, DataSources.read(proxy, field)));
    share();
  }

  /** What was written to the proxy goes to the target. All else comes from the target. */
  synchronized void share() {
    lastShared.replaceAll(
        (field, before) -> {
          Object ofProxy = DataSources.read(proxy, field);
          boolean wasWritten =
              field.getType().isPrimitive() ? !Objects.equals(ofProxy, before) : ofProxy != before;
          Object value = wasWritten ? ofProxy : DataSources.read(target, field);
          Failable.run(() -> field.set(wasWritten ? target : proxy, value));
          return value;
        });
  }
}
