package io.github.planfacts.suite.recording;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.security.CodeSource;
import java.sql.Wrapper;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountedCompleter;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whose code a class on the stack is. */
enum CodeKind {
  /** The project's own, outside its tests. */
  APPLICATION,
  /** A class that a framework made to stand for one of the application's. It has no lines. */
  PROXY,
  TEST,
  /** The test framework, below which nothing matters. */
  RUNNER,
  /** A tool that makes the schema or loads fixtures. */
  MIGRATION,
  /** It serves a request, so what runs above it is the application's work. */
  WEB,
  /** The JDK's collections and streams, which may call the code above them many times. */
  ITERATION,
  /** A task of a parallel stream. */
  PARALLEL,
  /** Hibernate, as it sends the writes that were queued before. */
  FLUSH,
  /** It only passes on the statements of its caller. */
  PLUMBING,
  /** Any other dependency, which may have statements of its own, as a scheduler has. */
  LIBRARY;

  private static final Pattern RUNNERS =
      packages("org.junit.platform org.junit.jupiter.engine org.junit.runners org.junit.vintage");
  private static final Pattern MIGRATIONS =
      packages(
          """
          org.flywaydb liquibase org.hibernate.tool.schema org.springframework.jdbc.datasource.init
          org.springframework.test.context.jdbc org.springframework.test.jdbc org.dbunit
          com.github.database.rider com.ninja_squad.dbsetup org.apache.ibatis.migration org.assertj.db
          """);
  private static final Pattern SERVLETS = packages("jakarta.servlet javax.servlet");
  private static final Pattern PLUMBERS =
      packages(
          """
          java javax jdk sun com.sun jakarta kotlin kotlinx scala groovy org.codehaus.groovy
          io.github.planfacts org.postgresql org.junit org.assertj org.mockito org.awaitility
          org.spockframework io.kotest io.cucumber org.testcontainers io.zonky org.springframework
          org.aspectj net.bytebuddy org.hibernate org.eclipse.persistence org.apache.openjpa io.ebean
          org.jooq org.jdbi org.apache.ibatis org.mybatis com.baomidou com.querydsl com.blazebit
          org.jetbrains.exposed org.ktorm org.sql2o org.seasar.doma io.hypersistence com.zaxxer.hikari
          com.mchange org.apache.commons org.apache.tomcat org.apache.catalina org.apache.coyote
          org.eclipse.jetty io.undertow io.agroal com.alibaba.druid com.atomikos com.arjuna com.p6spy
          net.ttddyy io.micrometer io.opentelemetry io.quarkus io.micronaut com.google reactor
          com.github.benmanes com.fasterxml tools.jackson org.thymeleaf org.attoparser freemarker
          """);
  private static final Pattern TEST_OUTPUT =
      Pattern.compile(
          ".*/((\\w+-)?test-classes|(classes/\\w+|bin)/\\w*[tT]est\\w*|out/\\w*[tT]est/[^/]+|[^/]*-test(s|-fixtures)\\.jar)/?");
  private static final Pattern BUILT_HERE =
      Pattern.compile(".*/|.*/(target|build/libs)/[^/]+\\.jar");

  private static Pattern packages(String names) {
    return Pattern.compile(
        "(" + names.strip().replace(".", "\\.").replaceAll("\\s+", "|") + ")\\..*");
  }

  /**
   * A class is the project's if it comes from a folder, or from a jar that this build made.
   *
   * @param testRoots the folders that the running tests came from
   */
  static CodeKind of(Class<?> type, Set<String> testRoots) {
    String name = type.getName();
    if (Proxy.isProxyClass(type)) {
      return ownType(type, testRoots).isPresent() ? PROXY : PLUMBING;
    }
    if (Wrapper.class.isAssignableFrom(type)
        || InvocationHandler.class.isAssignableFrom(type)
        || name.contains("$HibernateProxy")
        || name.contains("$MockitoMock")) {
      return PLUMBING;
    }
    if (name.contains("CGLIB$$")) {
      return ownType(type, testRoots).isPresent() ? PROXY : PLUMBING;
    }
    String location = location(type);
    // An application may live in a framework's namespace, so its place counts before its name.
    if (BUILT_HERE.matcher(location).matches() && !location.equals(location(CodeKind.class))) {
      return TEST_OUTPUT.matcher(location).matches() || testRoots.contains(location)
          ? TEST
          : APPLICATION;
    }
    return CountedCompleter.class.isAssignableFrom(type) ? PARALLEL : ofDependency(name);
  }

  private static CodeKind ofDependency(String name) {
    if (RUNNERS.matcher(name).matches()) {
      return RUNNER;
    }
    if (MIGRATIONS.matcher(name).matches()) {
      return MIGRATION;
    }
    if (name.equals("org.hibernate.event.internal.AbstractFlushingEventListener")) {
      return FLUSH;
    }
    if (SERVLETS.matcher(name).matches()) {
      return WEB;
    }
    if (name.startsWith("java.util.") || name.equals("java.lang.Iterable")) {
      return ITERATION;
    }
    return PLUMBERS.matcher(name).matches() ? PLUMBING : LIBRARY;
  }

  /** The application's interface or class that a proxy stands for. */
  static Optional<Class<?>> ownType(Class<?> proxy, Set<String> testRoots) {
    return Stream.<Class<?>>concat(
            Stream.ofNullable(proxy.getSuperclass()), Stream.of(proxy.getInterfaces()))
        .filter(type -> of(type, testRoots) == APPLICATION)
        .findFirst();
  }

  /** The URL of the class's folder or jar. It is empty for the JDK's classes. */
  static String location(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source == null || source.getLocation() == null ? "" : source.getLocation().toString();
  }
}
