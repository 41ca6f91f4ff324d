/** Reads the settings, and checks their values. */
@NullMarked
package io.github.planfacts.base.config;

import org.jspecify.annotations.NullMarked;
