package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.SettingValues;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.RandomStringUtils;

/** What every server that planfacts starts has in common. compose.yaml repeats the settings. */
final class ServerDefaults {
  static final String USER = "postgres";
  static final String DATABASE = "postgres";
  static final String LOOPBACK = "127.0.0.1";

  /** That of the official image. */
  static final String LOCALE = "en_US.UTF-8";

  /** The one setting that is initdb's to make. A server refuses to start with it. */
  static final String CHECKSUMS = "data_checksums";

  static final String WITH_CHECKSUMS = "--data-checksums";

  /** Before 18, checksums are off by default, and initdb refuses this flag. */
  static final String WITHOUT_CHECKSUMS = "--no-data-checksums";

  static final List<String> SETTINGS =
      List.of(
          "fsync=on",
          "shared_buffers=128MB",
          // No background work may change statistics, visibility or the WAL during a test.
          "autovacuum=off",
          "checkpoint_timeout=1d",
          "max_wal_size=4GB",
          // A table or index filled in the transaction that creates it then skips the WAL.
          "wal_level=minimal",
          "max_wal_senders=0");

  private ServerDefaults() {}

  /** Returns the default settings, overridden by the given ones. */
  static Map<String, String> settingsWith(Map<String, String> own) {
    Map<String, String> settings = SettingValues.pairs(SETTINGS);
    settings.putAll(own);
    return settings;
  }

  /** The same, without what only initdb can set. */
  static Map<String, String> startUpSettingsWith(Map<String, String> own) {
    Map<String, String> settings = settingsWith(own);
    settings.remove(CHECKSUMS);
    return settings;
  }

  static String checkedName(String setting, String value) {
    String name = setting.toLowerCase(Locale.ROOT);
    if (!name.matches("[a-z_][a-z0-9_.]*") || value.chars().anyMatch(Character::isISOControl)) {
      throw new SetupException(
          "'"
              + setting
              + "' needs a setting's name, and a value on one line, as in io_method and sync.");
    }
    if (name.matches(
        "listen_addresses|port|unix_socket_.*|(hba|ident|config)_file|data_directory|include.*")) {
      throw new SetupException(
          "planfacts decides where a server listens, whom it admits and where its files are. Leave out "
              + name
              + ".");
    }
    if (name.equals(CHECKSUMS) && !value.matches("on|off")) {
      throw new SetupException(CHECKSUMS + " must be on or off, but is '" + value + "'.");
    }
    return name;
  }

  /** Random lower-case hex, for passwords and names. */
  static String token(int bytes) {
    return RandomStringUtils.secure().next(2 * bytes, "0123456789abcdef");
  }
}
