package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.sql.Sql;
import java.util.Optional;

/** A setting under test, with the values that turn it off and on. */
public final class Toggle {
  private final String setting;
  private final String off;
  private final String on;

  private Toggle(String setting, String off, String on) {
    this.setting = setting;
    this.off = off;
    this.on = on;
  }

  /** A setting that a session can change, such as {@code effective_io_concurrency}, 0 and 16. */
  public static Toggle of(String setting, String off, String on) {
    if (off.equals(on)) {
      throw new SetupException(
          "Off and on are both " + on + " for " + setting + ". Give two values.");
    }
    return new Toggle(setting, off, on);
  }

  /** What {@code planfacts.underTest} names, if it is set. */
  public static Optional<Toggle> fromSettings() {
    return Configuration.read()
        .value(Setting.UNDER_TEST)
        .map(SettingValues::toggle)
        .map(parts -> of(parts.get(0), parts.get(1), parts.get(2)));
  }

  /** The statement with the setting off. */
  public Sql off(Sql sql) {
    return sql.with(setting, off);
  }

  /** The statement with the setting on. */
  public Sql on(Sql sql) {
    return sql.with(setting, on);
  }

  /** By its value, since "on" would mislead for a setting that disables something. */
  String whenOn() {
    return setting + "=" + on;
  }

  String values() {
    return setting + " to " + off + " and to " + on;
  }

  /** Such as {@code effective_io_concurrency: off is 0, on is 16}. */
  @Override
  public String toString() {
    return setting + ": off is " + off + ", on is " + on;
  }
}
