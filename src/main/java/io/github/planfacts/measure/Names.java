package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Indexes and finds variants by name. Names must be unique and not empty. */
final class Names {
  private Names() {}

  static <T> Map<String, T> index(List<T> variants, Function<T, String> name) {
    Map<String, T> byName = new LinkedHashMap<>();
    variants.forEach(variant -> byName.put(name.apply(variant), variant));
    if (variants.isEmpty() || byName.size() < variants.size() || byName.containsKey("")) {
      throw new SetupException(
          "Give each variant a name of its own, with named(...). Their names are: "
              + variants.stream().map(name).toList());
    }
    return byName;
  }

  static <T> T find(Map<String, T> byName, String name) {
    T variant = byName.get(name);
    if (variant == null) {
      throw new SetupException(
          "There is no variant '%s'. Did you mean '%s'?"
              .formatted(name, Text.nearest(name, byName.keySet())));
    }
    return variant;
  }
}
