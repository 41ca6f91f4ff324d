/** What every other package shares: settings, verdicts and the set-up error. */
@NullMarked
package io.github.planfacts;

import org.jspecify.annotations.NullMarked;
