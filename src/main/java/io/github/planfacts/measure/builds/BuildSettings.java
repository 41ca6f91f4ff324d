package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Mail;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings that a session has on each of two builds. */
record BuildSettings(Map<String, Value> baseline, Map<String, Value> candidate) {
  // Those that are left out tell a server's place or version, or follow from others.
  private static final String ALL =
      """
      SELECT name, current_setting(name), source NOT IN ('default', 'override') AND setting IS DISTINCT FROM boot_val
        AND name !~* '^(application_name|client_encoding|datestyle|(log_)?timezone|lc_.*|listen_addresses|unix_socket_.*|default_text_search_config|max_stack_depth|extra_float_digits|statement_timeout)$'
      FROM pg_settings
      WHERE name !~ '^(data_directory|(config|hba|ident)_file|port|server_version(_num)?|shared_memory_size.*|num_os_semaphores)$'
      UNION ALL SELECT given, current_setting(given), true FROM unnest(?::text[]) AS given
        WHERE given NOT IN (SELECT lower(name) FROM pg_settings)
      UNION ALL SELECT 'locale', coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', datcollate::text)
          || CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN ' by ICU' ELSE '' END, true
        FROM pg_database d WHERE datname = current_database()
      """;
  private static final int LONGEST_IN_TABLE = 24;

  /** A setting's value, and whether anyone chose it. */
  record Value(String name, String text, boolean isChosen) {
    @Override
    public String toString() {
      return name + "=" + (text.isEmpty() || text.contains(" ") ? "'" + text + "'" : text);
    }
  }

  static BuildSettings of(Side baseline, Side candidate) {
    return new BuildSettings(read(baseline), read(candidate));
  }

  private static Map<String, Value> read(Side side) {
    Object given = side.build().givenSettings().keySet().toArray(String[]::new);
    Map<String, Value> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    side.ask(
            "a look at the settings",
            connection -> Records.list(connection, Value.class, ALL, given))
        .forEach(
            value ->
                values.put(
                    value.name(),
                    new Value(
                        value.name(),
                        Passwords.ofSetting(value.name(), value.text()),
                        value.isChosen())));
    return values;
  }

  String text() {
    Table table = new Table(List.of("settings that differ", "baseline", "candidate"));
    StringBuilder tooLong = new StringBuilder();
    List<Value> shared = new ArrayList<>();
    for (Value own : baseline.values()) {
      Value other = candidate.get(own.name());
      if (other == null) {
        continue;
      }
      if (own.text().equals(other.text())) {
        Stream.of(own, other).filter(Value::isChosen).limit(1).forEach(shared::add);
      } else if (Stream.of(own, other)
          .allMatch(
              value -> !value.text().isEmpty() && value.text().length() <= LONGEST_IN_TABLE)) {
        table.add(List.of(own.name(), own.text(), other.text()));
      } else {
        tooLong.append(
            Mail.paragraph("The baseline has %s, and the candidate %s.".formatted(own, other)));
      }
    }
    String differences =
        (table.isEmpty() ? "" : table.text(Mail.WIDTH) + "\n")
            + tooLong
            + listed("Only the baseline has", missingFrom(candidate, baseline))
            + listed("Only the candidate has", missingFrom(baseline, candidate));
    return (differences.isEmpty() ? "No setting differs.\n" : differences)
        + listed("Beyond the defaults, both have", shared);
  }

  private static List<Value> missingFrom(Map<String, Value> other, Map<String, Value> own) {
    return own.values().stream().filter(value -> !other.containsKey(value.name())).toList();
  }

  private static String listed(String start, List<Value> values) {
    return values.isEmpty()
        ? ""
        : Mail.paragraph(
            values.stream()
                .map(Value::toString)
                .collect(Collectors.joining(", ", start + " ", ".")));
  }
}
