package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A B-tree narrows a search by a key only if equalities pin all the keys before it. */
final class IndexColumnOrderRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    for (Criterion test : scan.decisive()) {
      Optional<Key> key =
          test.key().filter(own -> test.suitsBtree() && scan.indexOn(own).isEmpty());
      Optional<TableFacts.Index> index =
          key.flatMap(
              own ->
                  scan.validIndexes()
                      .filter(
                          next ->
                              next.isBtree()
                                  && scan.position(next, own) > 0
                                  && !scan.canSearch(next, own))
                      .findFirst());
      if (index.isPresent()) {
        List<Expression> keys = scan.keysOf(index.get());
        int open =
            IntStream.range(0, keys.size())
                .filter(at -> !scan.isPinned(keys.get(at)))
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
                new IndexCandidates(scan).serving(List.of(test))));
      }
    }
    return Optional.empty();
  }
}
