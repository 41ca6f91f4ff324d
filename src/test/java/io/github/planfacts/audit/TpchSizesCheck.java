package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.TestServer;
import io.github.planfacts.support.Tpch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How many of TPC-H's plans a database with ten rows a table gets at the real one's sizes. */
class TpchSizesCheck {
  @Test
  void tenRowsPlanLikeTheRealDatabase(@TempDir Path folder) {
    try (Database database = TestServer.get().createDatabase(new Tpch(0.05));
        PgSession db = PgSession.open(database.dataSource())) {
      List<Sql> queries = new ArrayList<>();
      for (int number = 1; number <= 22; number++) {
        List<Sql> statements = Tpch.query(number);
        statements.subList(0, statements.size() - 1).forEach(view -> db.execute(view.text()));
        queries.add(statements.get(statements.size() - 1));
      }
      List<String> real = queries.stream().map(sql -> db.explain(sql).shape()).toList();
      Sizes withValues = Production.sizes(db, "*", folder.resolve("all.sizes"));
      Sizes withoutValues = Production.sizes(db, "", folder.resolve("none.sizes"));
      Production.cutToTenRows(db);
      Function<UnaryOperator<Sql>, List<Integer>> misses =
          condition ->
              IntStream.rangeClosed(1, 22)
                  .filter(
                      n ->
                          !db.explain(condition.apply(queries.get(n - 1)))
                              .shape()
                              .equals(real.get(n - 1)))
                  .boxed()
                  .toList();

      List<Integer> allKept = misses.apply(sql -> sql.at(withValues));
      List<Integer> noneKept = misses.apply(sql -> sql.at(withoutValues));
      List<Integer> noSizes = misses.apply(sql -> sql);
      System.out.printf(
          "TPC-H on %s, queries with another plan: all values %s, no values %s, no sizes %s%n",
          TestServer.get(), allKept, noneKept, noSizes);

      assertThat(allKept).hasSizeLessThanOrEqualTo(1);
      assertThat(noneKept.size()).isLessThan(noSizes.size() / 2);
    }
  }
}
