package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.server.Capability;
import io.github.planfacts.support.TestServer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rollback does not undo all that an event trigger does, so our changes set off none. */
class EventTriggersTest extends OnSmallShop {
  @ParameterizedTest
  @ValueSource(strings = {"ENABLE", "ENABLE ALWAYS"})
  void aTrialSetsOffNoneAndLeavesThemOn(String mode) {
    db.execute(
        """
        CREATE TABLE tickets (id serial, note text);
        INSERT INTO tickets (note) SELECT 'n' || g FROM generate_series(1, 20000) g; ANALYZE tickets;
        CREATE SEQUENCE changes;
        CREATE FUNCTION count_it() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''changes''); END';
        CREATE EVENT TRIGGER counted ON ddl_command_start EXECUTE FUNCTION count_it();
        ALTER EVENT TRIGGER counted
        """
            + mode);
    Sql search = Sql.of("SELECT * FROM tickets WHERE note = 'n7'");

    assertThat(Audit.of(db).findings(search).get(0).fix()).isPresent();
    assertThat(Audit.of(db).findings(search.at(Sizes.assumed())).get(0).fix()).isPresent();
    Audit.of(db).findings(Sql.of("INSERT INTO tickets DEFAULT VALUES"));
    if (TestServer.get().has(Capability.EVICTION)) {
      db.rows(search.evicting("tickets", Eviction.OFF));
    }
    db.explain(LOOKUP.withoutIndex("by_customer"));
    Guard.of(db, LOOKUP.at(Sizes.assumed()), plan -> plan.looksUpByIndex("orders"))
        .holds()
        .failsWithout("by_customer");

    db.execute("CREATE TABLE the_users_own ()");
    assertThat(db.rowsAsText(Sql.of("SELECT last_value FROM changes")))
        .containsExactly(List.of("1"));
  }
}
