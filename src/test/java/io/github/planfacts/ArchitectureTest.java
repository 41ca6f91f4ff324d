package io.github.planfacts;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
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
          .plan       | . .internal.catalog .internal.expression .internal.json
          .server     | . .internal.. org.postgresql.. org.apache.commons.. org.tukaani.. org.testcontainers.. com.github.dockerjava..
          .sql        | . .internal.. .plan
          .measure    | . .internal.. .plan .server .sql
          .assertions | . .internal.. .plan .sql .measure .audit
          .audit      | . .internal.. .sql
          .guard      | . .internal.. .plan .sql .assertions
          .jooq       | . .sql org.jooq..
          .junit      | . .internal.. .server .sql org.junit.. org.opentest4j org.apache.commons..
          .internal.. | . .plan .server .sql .measure org.postgresql.. org.apache.commons.. org.opentest4j io.qameta.allure.. com.sun.management com.fasterxml.jackson.core.. com.fasterxml.jackson.jr.. org.objectweb.asm org.junit.. org.springframework.. org.aopalliance.. org.flywaydb..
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

  @Test
  void eachInternalPackageHasAJobAndNoneNeedsItself() {
    noClasses().should().resideInAPackage(ROOT + ".internal").check(LIBRARY);
    slices().matching(ROOT + ".internal.(*)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void junitStaysAtTheEdge() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".junit")
        .and()
        .haveNameNotMatching(".*\\.hooks\\.Launcher.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.junit..")
        .check(LIBRARY);
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".junit")
        .and()
        .doNotHaveSimpleName("TestSignals")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.opentest4j")
        .check(LIBRARY);
  }

  @Test
  void oneClassHasAThreadLocal() {
    noClasses()
        .that()
        .doNotHaveSimpleName("CurrentTest")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(ThreadLocal.class)
        .check(LIBRARY);
  }

  @Test
  void oneClassReadsPropertiesAndVariables() {
    noClasses()
        .that()
        .doNotHaveSimpleName("Environment")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it reads the environment",
                access ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches(
                            "java\\.lang\\.(System\\.get(Propert|env)|Boolean\\.getBoolean|Integer\\.getInteger|Long\\.getLong).*")))
        .check(LIBRARY);
  }

  /**
   * A constant collection is made by {@code of}, and a class that makes another kind is suspect.
   */
  @Test
  void oneClassHasStaticsThatCanChange() {
    fields().that().areStatic().should().beFinal().check(LIBRARY);
    noFields()
        .that()
        .areStatic()
        .and()
        .areDeclaredInClassesThat()
        .doNotHaveSimpleName("JvmState")
        .should()
        .haveRawType(
            DescribedPredicate.describe(
                "one that can change",
                type ->
                    type.getName()
                        .matches(
                            "java\\.util\\.(concurrent\\..*|\\w*(Hash|Tree|Array|Linked|Deque|Queue)\\w*)|java\\.lang\\.StringBu.*")))
        .check(LIBRARY);
    noClasses()
        .that()
        .doNotHaveSimpleName("JvmState")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "a static initializer makes a collection that can change",
                access ->
                    access.getOrigin().getName().equals("<clinit>")
                        && access
                            .getTarget()
                            .getFullName()
                            .matches(
                                "java\\.util\\.(concurrent\\..*|\\w+\\.<init>.*|Collections\\.(synchronized|newSet).*)")))
        .check(LIBRARY);
  }

  /** Behind the public types, the test's context and its settings are parameters. */
  @Test
  void onlyAPublicTypeLooksUpItsTestOrTheSettings() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".internal..")
        .and()
        .resideOutsideOfPackages(
            ROOT + ".internal.run", ROOT + ".internal.config", ROOT + ".internal.hooks")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it is a look-up",
                access ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches(
                            ".*\\.(CurrentTest\\.(context|listener)|Configuration\\.read|TestContext\\.of).*")))
        .check(LIBRARY);
  }

  @Test
  void aCheckReturnsItsJudgementAndNeverActsOnIt() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".internal.checks")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(AssertionError|Enforcement|EvidenceListener|TestSignals|Progress)")
        .check(LIBRARY);
  }

  @ParameterizedTest
  @CsvSource({
    "org.testcontainers.., ContainerHost",
    "com.github.dockerjava.., ContainerHost",
    "org.springframework.., Spring(Hook|DataSources)",
    "org.flywaydb.., FlywayUrls",
    "io.qameta.allure.., AllureReport"
  })
  void anOptionalLibraryStaysInOneClass(String library, String owner) {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\." + owner + "(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(LIBRARY);
  }

  @Test
  void plansAndAssertionsDoNoIo() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".plan", ROOT + ".assertions", ROOT + ".internal.checks")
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
}
