/** Writes numbers, names and tables as text, and keeps passwords out of it. */
@NullMarked
package io.github.planfacts.base.text;

import org.jspecify.annotations.NullMarked;
