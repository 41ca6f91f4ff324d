/** Notes which statements a whole suite runs, and from where. It sends nothing to the server. */
@NullMarked
package io.github.planfacts.suite.recording;

import org.jspecify.annotations.NullMarked;
