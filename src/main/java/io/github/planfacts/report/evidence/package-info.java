/** Not API: a test's journal, and the files and attachments made from it. */
@NullMarked
package io.github.planfacts.report.evidence;

import org.jspecify.annotations.NullMarked;
