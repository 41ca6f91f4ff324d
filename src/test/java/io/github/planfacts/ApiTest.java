package io.github.planfacts;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.planfacts.support.Manual;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The API is what is public in a top-level package, less what is marked {@link Internal}. */
class ApiTest {
  private static final String ROOT = "io.github.planfacts";
  private static final List<JavaCodeUnit> API =
      new ClassFileImporter()
              .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
              .importPackages(ROOT)
              .stream()
              .filter(
                  type -> type.getModifiers().contains(JavaModifier.PUBLIC) && !isInternal(type))
              .flatMap(type -> type.getCodeUnits().stream())
              .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
              .filter(unit -> !unit.getModifiers().contains(JavaModifier.SYNTHETIC))
              .filter(unit -> !unit.isAnnotatedWith(Internal.class))
              .toList();

  private static boolean isInternal(JavaClass type) {
    return type.isAnnotatedWith(Internal.class)
        || type.getPackageName().matches(ROOT + "\\.\\w+\\..+");
  }

  @Test
  void theManualShowsEveryMethod() {
    Set<String> shown =
        Manual.pages().stream()
            .filter(page -> !page.endsWith("internals.md"))
            .flatMap(page -> Manual.find(page, "(?s)```.*?```|`[^`]+`"))
            .flatMap(code -> Stream.of(code.group().split("\\W+")))
            .collect(Collectors.toSet());

    assertThat(API)
        .hasSizeGreaterThan(100)
        .filteredOn(
            unit ->
                unit instanceof JavaMethod && !isInherited(unit) && !shown.contains(unit.getName()))
        .map(unit -> unit.getOwner().getSimpleName() + "." + unit.getName())
        .as("Show these in the manual, mark them @Internal, or delete them")
        .isEmpty();
  }

  /** Such as {@code close}, a {@code DataSource}'s methods, and an enum's. */
  private static boolean isInherited(JavaCodeUnit method) {
    JavaClass owner = method.getOwner();
    return owner.isEnum()
        || Stream.concat(
                owner.getAllRawInterfaces().stream(), owner.getAllRawSuperclasses().stream())
            .flatMap(type -> type.getMethods().stream())
            .anyMatch(inherited -> inherited.getName().equals(method.getName()));
  }

  @Test
  void noSignatureHasAnInternalTypeOrALibrarysButThatOfJooq() {
    assertThat(API.stream().flatMap(unit -> unit.getAllInvolvedRawTypes().stream()))
        .map(JavaClass::getBaseComponentType)
        .filteredOn(
            type ->
                isInternal(type)
                    || !type.getName().matches("\\w+|(javax?|org\\.jooq|" + ROOT + ")\\..*"))
        .isEmpty();
  }

  @Test
  void theStoriesUseNothingElse() {
    JavaClasses stories = new ClassFileImporter().importPackages(ROOT + ".stories");

    assertThat(stories.stream().flatMap(story -> story.getCodeUnitAccessesFromSelf().stream()))
        .isNotEmpty()
        .filteredOn(access -> !access.getTargetOwner().getName().startsWith(ROOT + ".stories"))
        .filteredOn(
            access ->
                isInternal(access.getTargetOwner())
                    || access.getTarget().isAnnotatedWith(Internal.class))
        .isEmpty();
  }
}
