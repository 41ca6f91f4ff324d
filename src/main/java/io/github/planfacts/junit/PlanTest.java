package io.github.planfacts.junit;

import io.github.planfacts.base.config.Versions;
import io.github.planfacts.server.Dataset;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test class against a real PostgreSQL, and keeps what its tests measure.
 *
 * <p>The class, and each {@code @Nested} class in it, gets its own clone of the dataset, which its
 * tests share, unless {@link #sharedDatabase} is set. Servers and seeded datasets last for the
 * whole run. A nested class may carry its own annotation, which replaces the outer one.
 *
 * <p>Test and lifecycle methods may take these parameters:
 *
 * <ul>
 *   <li>{@code PgSession}: one for each test, shared with its constructor, {@code @BeforeEach} and
 *       {@code @AfterEach}; in {@code @BeforeAll}, one that lasts for the class
 *   <li>{@code javax.sql.DataSource}: more connections to the same database
 *   <li>{@code CapturingDataSource}: the same, for the code under test; one for each test
 *   <li>{@code PostgresServer}: the server; do not close it
 * </ul>
 *
 * <p>Plans, samples and facts from the thread that runs the test go to the results folder, and to
 * Allure where its adapter is on the class path. From other threads, only claims are heard, and one
 * that is false fails the test. A test that makes no claim of planfacts is recorded as {@code
 * reported}, and not as holding.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith({PlanTestExtension.class, DatabaseParameters.class})
public @interface PlanTest {
  /** A class with a constructor that takes nothing. By default the database is empty. */
  Class<? extends Dataset> dataset() default Dataset.class;

  /**
   * The version to run on, such as {@code 16} or {@code 16.14}, if {@code planfacts.version} is
   * unset.
   */
  String version() default Versions.DEFAULT;

  /**
   * The locale that the story's claims depend on, such as {@code C}. It overrides {@code
   * planfacts.locale}, whose default is {@code en_US.UTF-8}.
   */
  String locale() default "";

  /**
   * Whether the nested classes use this class's own database, in place of a clone each. That saves
   * copying a large dataset, but each then sees what the earlier ones changed. A nested class with
   * its own annotation still gets its own clone.
   */
  boolean sharedDatabase() default false;

  /** Session settings, each as {@code name=value}. {@code planfacts.settings} overrides them. */
  String[] settings() default {};

  /** The author and title of the work that the claims come from, for the report. */
  String source() default "";
}
