package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.audit.Finding;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import java.util.List;

/** Judges a search for a few rows at assumed sizes, without its index and with it. */
public final class Searches {
  private Searches() {}

  public static void needsItsIndex(PgSession db, String statement) {
    Sql search = Sql.of(statement).at(Sizes.assumed());

    List<Finding> findings = Audit.of(db).findings(search);
    assertThat(findings).as("Without an index: %s", db.explain(search)).hasSize(1);
    assertThat(findings.get(0).fix()).as("%s", findings).isPresent();

    db.execute(findings.get(0).fix().orElseThrow());
    assertThat(db.explain(search).shape()).contains("Index");
    assertThat(Audit.of(db).findings(search)).as("With its index").isEmpty();
  }
}
