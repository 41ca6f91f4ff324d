/** The JUnit annotation that gives a test its database and keeps its evidence. */
@NullMarked
package io.github.planfacts.junit;

import org.jspecify.annotations.NullMarked;
