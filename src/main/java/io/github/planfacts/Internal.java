package io.github.planfacts;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks what is public only because another package of planfacts needs it. It is no part of the
 * API, and may change in any release.
 *
 * <p>The Javadoc tool of Java 17 crashes on an internal record that holds a nested type. Give a
 * method that names one the tag {@code @hidden} too.
 */
@Documented
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface Internal {}
