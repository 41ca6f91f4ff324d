package io.github.planfacts;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final String ROOT = "io.github.planfacts";
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  /** Names that start with a dot are this project's packages. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          .plan       | com.fasterxml.jackson.core..
          .server     | . .internal .internal.script .internal.standin org.postgresql.. org.apache.commons.. org.tukaani.. org.opentest4j org.testcontainers.. com.github.dockerjava..
          .sql        | . .internal.. .plan org.postgresql.. org.opentest4j net.ttddyy..
          .measure    | . .internal.. .plan .server .sql org.apache.commons.statistics.. org.opentest4j
          .assertions | . .internal.. .plan .sql .measure org.assertj.. org.opentest4j
          .guard      | . .internal.. .plan .sql .assertions
          .jooq       | . .sql org.jooq..
          .junit      | . .internal.. .server .sql org.junit.. org.opentest4j org.apache.commons.io..
          .internal.. | . .plan org.postgresql.. org.apache.commons.. io.qameta.allure.. com.sun.management
          """)
  void dataFlowsOneWay(String from, String to) {
    String[] allowed =
        Arrays.stream((from + " " + to + " java.. javax.sql org.jspecify..").split(" "))
            .map(name -> name.equals(".") ? ROOT : name.startsWith(".") ? ROOT + name : name)
            .toArray(String[]::new);

    classes()
        .that()
        .resideInAPackage(ROOT + from)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed)
        .check(LIBRARY);
  }

  @ParameterizedTest
  @CsvSource({
    "org.testcontainers.., ContainerHost",
    "com.github.dockerjava.., ContainerHost",
    "io.qameta.allure.., AllureReport"
  })
  void anOptionalLibraryStaysInOneClass(String library, String owner) {
    noClasses()
        .that()
        .doNotHaveSimpleName(owner)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(LIBRARY);
  }

  @Test
  void plansAndAssertionsDoNoIo() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".plan", ROOT + ".assertions")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.(sql|net)\\..*|java\\.nio\\.file\\.Files")
        .check(LIBRARY);
  }

  @Test
  void theStoriesUseThePublicApiOnly() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + ".internal..")
        .check(new ClassFileImporter().importPackages(ROOT + ".stories"));
  }

  /** What is on this list stays in every later release: add to it, and never take away. */
  @Test
  void thePublicApiIsTheListedOne() throws IOException {
    List<String> api =
        LIBRARY.stream()
            .filter(type -> isPublic(type) && !type.getPackageName().contains(".internal"))
            .flatMap(ArchitectureTest::signatures)
            .map(line -> line.replace(ROOT + ".", "").replaceAll("java\\.(lang|util)\\.", ""))
            .sorted()
            .toList();
    Files.write(Path.of("target/public-api.txt"), api);

    assertThat(api)
        .as("The API as built, saved in target/public-api.txt")
        .noneMatch(
            line ->
                !line.startsWith("jooq.")
                    && line.matches(".*(?<!java\\.)\\b(internal|org|io|com)\\..*"))
        .containsExactlyElementsOf(
            Files.readAllLines(Path.of("src/test/resources/public-api.txt")));
  }

  private static boolean isPublic(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC);
  }

  private static Stream<String> signatures(JavaClass type) {
    Stream<String> methods =
        type.getCodeUnits().stream()
            .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(unit -> !unit.getModifiers().contains(JavaModifier.SYNTHETIC))
            .map(unit -> unit.getFullName() + " " + unit.getReturnType().getName());
    Stream<String> fields =
        type.getFields().stream()
            .filter(field -> field.getModifiers().contains(JavaModifier.PUBLIC))
            .map(field -> field.getFullName());
    return Stream.of(Stream.of(type.getName()), methods, fields).flatMap(lines -> lines);
  }
}
