package io.github.planfacts.server;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/** What every server that planfacts starts has in common. compose.yaml repeats the settings. */
final class ServerDefaults {
  static final String USER = "postgres";
  static final String DATABASE = "postgres";
  static final String LOOPBACK = "127.0.0.1";

  static final List<String> SETTINGS =
      List.of(
          "fsync=on",
          "shared_buffers=128MB",
          // Nothing may change statistics, visibility or the WAL behind a story's back.
          "autovacuum=off",
          "checkpoint_timeout=1d",
          "max_wal_size=4GB",
          // A table or index filled in the transaction that creates it then skips the WAL.
          "wal_level=minimal",
          "max_wal_senders=0");

  private static final SecureRandom RANDOM = new SecureRandom();

  private ServerDefaults() {}

  /** Random lower-case hex, for passwords and names. */
  static String token(int bytes) {
    byte[] random = new byte[bytes];
    RANDOM.nextBytes(random);
    return HexFormat.of().formatHex(random);
  }
}
