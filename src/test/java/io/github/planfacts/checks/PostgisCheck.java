package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.Searches;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostGIS estimates from statistics of its own, which a size has to give it. */
class PostgisCheck {
  private static final Path HOME =
      Path.of(System.getProperty("postgis", System.getenv().getOrDefault("POSTGIS_HOME", "")));
  private static final String NEAR =
      "SELECT * FROM places WHERE ST_DWithin(geom, ST_Point(8, 50, 4326), 0.01)";
  private static final Dataset PLACES =
      source -> {
        try (PgSession db = PgSession.open(source)) {
          db.execute(
              """
              CREATE EXTENSION postgis;
              CREATE TABLE places (id int PRIMARY KEY, geom geometry(Point, 4326), geog geography NOT NULL, flat geometry);
              CREATE TABLE zones (id int PRIMARY KEY, area geometry(Polygon, 4326));
              INSERT INTO places SELECT g, ST_Point(g, g, 4326), ST_Point(g, g, 4326), ST_Point(g, g) FROM generate_series(1, 10) g
              """);
        }
      };
  private static Optional<PostgresServer> server = Optional.empty();

  private Database database;
  private PgSession db;

  @BeforeAll
  static void start() {
    assumeTrue(
        Files.exists(HOME.resolve("bin/postgres")),
        "Needs an installation of PostgreSQL with PostGIS, named by -Dpostgis=DIR or POSTGIS_HOME");
    server = Optional.of(ServerSpec.installation(HOME).with("fsync", "off").start());
  }

  @AfterAll
  static void stop() {
    server.ifPresent(PostgresServer::close);
  }

  @BeforeEach
  void open() {
    database = server.orElseThrow().createDatabase(PLACES);
    db = PgSession.open(database.dataSource());
  }

  @AfterEach
  void close() {
    db.close();
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "places WHERE geom && ST_MakeEnvelope(8, 50, 9, 51, 4326)",
        "places WHERE flat && ST_MakeEnvelope(0, 0, 1000, 1000)",
        "places WHERE ST_DWithin(geom, ST_Point(8, 50, 4326), 0.01)",
        "places WHERE ST_Intersects(ST_MakeEnvelope(8, 50, 9, 51, 4326), geom)",
        "places WHERE ST_DWithin(geog, ST_Point(8, 50, 4326)::geography, 5000)",
        "places WHERE geog && ST_Buffer(ST_Point(8, 50, 4326)::geography, 5000)",
        "places WHERE ST_DWithin(geom::geography, ST_Point(8, 50, 4326)::geography, 5000)",
        "zones WHERE ST_Contains(area, ST_Point(8, 50, 4326))",
        "zones JOIN places ON ST_Contains(area, geom) WHERE zones.id = 7"
      })
  void aSearchNeedsItsIndex(String search) {
    Searches.needsItsIndex(db, "SELECT * FROM " + search);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        NEAR,
        "SELECT * FROM places ORDER BY geom <-> ST_Point(8, 50, 4326) LIMIT 5",
        "SELECT * FROM places WHERE ST_DWithin(geom, ST_Point(8, 50, 4326), 20)",
        "SELECT * FROM places WHERE ST_DWithin(geog, ST_Point(8, 50, 4326)::geography, 1000000)",
        "SELECT * FROM places WHERE ST_Distance(geom, ST_Point(8, 50, 4326)) < 1 AND id = 1",
        "SELECT * FROM zones WHERE area && ST_MakeEnvelope(-180, -90, 180, 90, 4326)"
      })
  void anIndexedSearchOrOneForEverythingHasNoFinding(String statement) {
    db.execute(
        "CREATE INDEX ON places USING gist (geom); CREATE INDEX ON places USING gist (geog)");

    assertThat(Audit.of(db).findings(Sql.of(statement).at(Sizes.assumed()))).isEmpty();
  }

  @Test
  void theSameHoldsAtSizesFromAFile(@TempDir Path folder) {
    db.execute(
        "INSERT INTO places SELECT g, ST_Point(g % 90, g % 83, 4326), ST_Point(0, 0, 4326) FROM generate_series(11, 50000) g; ANALYZE");
    Sql near = Sql.of(NEAR).at(Production.sizes(db, "*", folder.resolve("production.sizes")));

    assertThat(Audit.of(db).findings(near)).hasSize(1);
    db.execute("CREATE INDEX ON places USING gist (geom)");
    assertThat(Audit.of(db).findings(near)).isEmpty();
  }
}
