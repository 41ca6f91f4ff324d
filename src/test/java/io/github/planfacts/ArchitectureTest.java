package io.github.planfacts;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final String ROOT = "io.github.planfacts";
  private static final String INTERNALS = ROOT + ".*.*..";
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  /** Each may use those before it, and no other. */
  private static final List<String> LAYERS =
      List.of(
          "base",
          "plan",
          "report",
          "server",
          "sql",
          "measure",
          "audit",
          "assertions",
          "guard",
          "story",
          "suite",
          "junit",
          "jooq",
          "cli");

  /** The root package is part of base. The driver keeps the name that users' files hold. */
  private static String layerOf(JavaClass type) {
    if (type.getName().startsWith(ROOT + ".audit.AuditDriver")) {
      return "suite";
    }
    return type.getPackageName().equals(ROOT) ? "base" : type.getPackageName().split("\\.", -1)[3];
  }

  @Test
  void aPackageUsesOnlyTheLayersBeforeIt() {
    assertThat(LIBRARY.stream().map(ArchitectureTest::layerOf).distinct())
        .containsExactlyInAnyOrderElementsOf(LAYERS);
    assertThat(
            LIBRARY.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(ArchitectureTest::pointsTheWrongWay)
                .map(Dependency::getDescription))
        .isEmpty();
  }

  private static boolean pointsTheWrongWay(Dependency dependency) {
    JavaClass target = dependency.getTargetClass().getBaseComponentType();
    return target.getName().startsWith(ROOT)
        && LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(dependency.getOriginClass()));
  }

  @Test
  void noSubpackageNeedsItself() {
    slices().matching(ROOT + ".(*).(*)").should().beFreeOfCycles().check(LIBRARY);
  }

  /** A node's keys and types are spelt where they become types, and nowhere else. */
  @Test
  void onlyThePlanReadsExplainsKeys() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + ".plan", ROOT + ".plan.nodes")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it takes a key",
                access ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches(".*\\.Plan(Node)?\\.(text|number|total|properties)\\(.*")))
        .check(LIBRARY);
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

  /** Each is private to a class that stands for something of which a JVM has only one. */
  @Test
  void staticsThatCanChangeAreFewAndPrivate() {
    fields().that().areStatic().should().beFinal().check(LIBRARY);
    List<JavaField> changing =
        LIBRARY.stream()
            .flatMap(type -> type.getFields().stream())
            .filter(field -> field.getModifiers().contains(JavaModifier.STATIC) && canChange(field))
            .toList();

    assertThat(changing).allMatch(field -> field.getModifiers().contains(JavaModifier.PRIVATE));
    assertThat(changing)
        .extracting(field -> field.getOwner().getSimpleName() + "." + field.getName())
        .containsExactlyInAnyOrder(
            "BaselineFile.WRITTEN",
            "CopyOnOwnServer.SERVERS",
            "CurrentTest.BOUND",
            "CurrentTest.RUNNING",
            "JvmAudit.STARTED",
            "Progress.IS_WATCHED",
            "Progress.STEPS",
            "ResultsFolder.OPEN",
            "RunPosition.OPEN",
            "SparseFiles.FIRST_PAGES",
            "Stopwatch.DRIVER_IS_WARM");
  }

  /** The JDK's constant collections are made by {@code of} or {@code toList}. */
  private static boolean canChange(JavaField field) {
    if (!field
        .getRawType()
        .getName()
        .matches("java\\.(util\\..*|lang\\.(StringBu.*|ThreadLocal))")) {
      return false;
    }
    Field reflected = field.reflect();
    reflected.setAccessible(true);
    return !Failable.call(() -> reflected.get(null))
        .getClass()
        .getName()
        .matches(
            "java\\.util\\.(ImmutableCollections|Collections.Unmodifiable|regex|Optional|Comparator).*|.*Lambda.*");
  }

  /** Behind the public types, the test's context and its settings are parameters. */
  @Test
  void onlyAPublicTypeLooksUpItsTestOrTheSettings() {
    noClasses()
        .that()
        .resideInAPackage(INTERNALS)
        .and()
        .resideOutsideOfPackages(ROOT + ".report.run", ROOT + ".base.config", ROOT + ".suite.hooks")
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
        .resideInAPackage(ROOT + ".assertions.checks")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(AssertionError|Enforcement|EvidenceListener|TestSignals|Progress)")
        .check(LIBRARY);
  }

  @ParameterizedTest
  @CsvSource({
    "org.testcontainers.., ContainerHost",
    "com.github.dockerjava.., ContainerHost",
    "org.springframework.., Spring(Hook|DataSources|Hibernate)",
    "org.flywaydb.., FlywayUrls",
    "picocli.., (Main|OutOption|\\w+Command)",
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
        .resideInAnyPackage(ROOT + ".plan..", ROOT + ".assertions", ROOT + ".assertions.checks")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.(sql|net)\\..*|java\\.nio\\.file\\.Files")
        .check(LIBRARY);
  }
}
