package io.github.planfacts.base.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.github.planfacts.Settings;
import io.github.planfacts.SetupException;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.Given;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          planfacts.row       | 5         | Unknown setting planfacts.row. Did you mean planfacts.rows?
          planFacts.sweepreps | 5         | Did you mean planfacts.sweepReps?
          planfacts.server    | embeded   | Did you mean embedded?
          planfacts.server    | installation: | Did you mean installation:DIR?
          planfacts.timings   | of        | Did you mean off?
          planfacts.version   | 13        | Use 14 to 19
          planfacts.rows      | 5e6       | Bad value for planfacts.rows. '5e6' is not a whole number from 10,000
          planfacts.reps      | 2         | from 3 to
          planfacts.sweep     | 5,5       | two points or more
          planfacts.sweep     | 1,2000    | '2000' is not a whole number from 1 to 1,000
          planfacts.settings  | jit off   | 'jit off' is not name=value
          """)
  void namesTheMistakeAndTheNearestGoodValue(String name, String value, String message) {
    assertThatThrownBy(() -> Given.setting(name, value, Configuration::readChecked))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }

  @Test
  void readsValuesAsPeopleTypeThem() {
    Map<String, String> typed =
        Map.of(
            "planfacts.rows", " 500_000 ",
            "planfacts.sweep", "900, 1,10",
            "planfacts.reps", "",
            "planfacts.settings", "Work_Mem = '64MB'; search_path=a, b;");

    assertThat(Given.settings(typed, () -> Settings.number("planfacts.rows", 1)))
        .isEqualTo(500_000);
    assertThat(Given.settings(typed, () -> Configuration.read().number(Setting.REPS))).isEmpty();
    assertThat(Given.settings(typed, () -> Settings.numbers("planfacts.sweep", List.of())))
        .containsExactly(1L, 10L, 900L);
    assertThat(Given.settings(typed, () -> Configuration.read().sessionSettings()))
        .containsExactly(entry("work_mem", "64MB"), entry("search_path", "a, b"));
  }

  @Test
  void aPropertyWinsOverTheEnvironment() throws InterruptedException {
    Map<String, String> settings =
        Map.of(
            "PLANFACTS_SWEEP_REPS",
            "11",
            "PLANFACTS_REPS",
            "12",
            "PLANFACTS_RANGE_WIDTH",
            "5",
            "planfacts.reps",
            "13",
            "RESULTS_DIR",
            "elsewhere");
    try (ChildJvm child = ChildJvm.start(settings, PrintSettings.class)) {
      assertThat(child.awaitExit()).isZero();
      assertThat(child.output()).contains("11 5 13 elsewhere");
    }
  }

  @ParameterizedTest
  @CsvSource({"PLANFACTS_SERVR, PLANFACTS_SERVER", "PLANFACTS_WORKDIR, PLANFACTS_WORK_DIR"})
  void rejectsAnUnknownVariable(String given, String meant) throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Map.of(given, "auto"), Configuration.class)) {
      assertThat(child.awaitExit()).isNotZero();
      assertThat(child.output()).contains("Did you mean " + meant + "?");
    }
  }

  static final class PrintSettings {
    public static void main(String[] args) {
      System.out.println(
          Configuration.read().number(Setting.SWEEP_REPS).orElseThrow()
              + " "
              + Settings.number("planfacts.rangeWidth", 0)
              + " "
              + Configuration.read().number(Setting.REPS).orElseThrow()
              + " "
              + Configuration.read().results());
    }
  }
}
