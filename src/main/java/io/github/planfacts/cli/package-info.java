/** The command line. It is built into a jar of its own, and left out of the library. */
@NullMarked
package io.github.planfacts.cli;

import org.jspecify.annotations.NullMarked;
