/** Judges claims about plans and captures. A check returns a judgement, and never throws it. */
@NullMarked
package io.github.planfacts.assertions.checks;

import org.jspecify.annotations.NullMarked;
