# A server for `./mvnw verify -Dplanfacts.server=external`. Needs Compose 2.23.1 or later.
#   docker compose up --detach --wait
#   docker compose down --volumes
name: planfacts
services:
  postgres:
    # PostgreSQL 16.14
    image: ${PLANFACTS_IMAGE:-postgres@sha256:33f923b05f64ca54ac4401c01126a6b92afe839a0aa0a52bc5aeb5cc958e5f20}
    command: >-
      postgres -c fsync=on -c shared_buffers=128MB -c autovacuum=off -c checkpoint_timeout=1d
      -c max_wal_size=4GB -c wal_level=minimal -c max_wal_senders=0
    environment:
      POSTGRES_USER: scan_bench
      POSTGRES_PASSWORD: scan_bench
      POSTGRES_DB: scan_bench
    ports:
      - 127.0.0.1:55434:5432
    shm_size: 1gb
    configs:
      - source: marker
        target: /docker-entrypoint-initdb.d/marker.sql
    healthcheck:
      # Over TCP, which is closed while the init scripts run.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=scan_bench, --dbname=scan_bench]
      interval: 2s
      timeout: 5s
      retries: 60
configs:
  marker:
    content: |
      COMMENT ON DATABASE scan_bench IS 'planfacts may create and drop its own databases on this server';
