/** Runs programs on this machine, and keeps their files in the work area. */
@NullMarked
package io.github.planfacts.base.machine;

import org.jspecify.annotations.NullMarked;
