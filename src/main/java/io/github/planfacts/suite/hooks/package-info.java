/**
 * What JUnit's launcher, Spring and JDBC call to audit a suite. Nothing can be passed to it, so it
 * looks up the settings.
 */
@NullMarked
package io.github.planfacts.suite.hooks;

import org.jspecify.annotations.NullMarked;
