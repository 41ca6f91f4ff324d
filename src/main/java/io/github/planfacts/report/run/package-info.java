/** Carries a test's configuration and listener, and decides what each judgement leads to. */
@NullMarked
package io.github.planfacts.report.run;

import org.jspecify.annotations.NullMarked;
