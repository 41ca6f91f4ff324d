package io.github.planfacts.audit.rules;

import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A B-tree narrows a search by a key only if equalities pin all the keys before it. */
final class IndexColumnOrderRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    for (Criterion test : suspect.decisive()) {
      Optional<Key> key =
          test.key().filter(own -> test.suitsBtree() && suspect.indexOn(own).isEmpty());
      Optional<TableFacts.Index> index =
          key.flatMap(
              own ->
                  suspect
                      .validIndexes()
                      .filter(
                          next ->
                              next.isBtree()
                                  && suspect.position(next, own) > 0
                                  && !suspect.canSearch(next, own))
                      .findFirst());
      if (index.isPresent()) {
        List<Expression> keys = suspect.keysOf(index.get());
        int open =
            IntStream.range(0, keys.size())
                .filter(at -> !suspect.isPinned(keys.get(at)))
                .findFirst()
                .orElse(0);
        return Optional.of(
            Diagnosis.toTry(
                Cause.INDEX_COLUMN_ORDER,
                "%s has %s after %s, which no equality pins, so %2$s does not narrow its search"
                    .formatted(
                        index.get().name(),
                        key.orElseThrow().sql(),
                        index.get().definition().keys().get(open)),
                new IndexCandidates(suspect).serving(List.of(test))));
      }
    }
    return Optional.empty();
  }
}
