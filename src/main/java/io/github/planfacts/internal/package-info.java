/** Not API: anything here may change in any release. */
@NullMarked
package io.github.planfacts.internal;

import org.jspecify.annotations.NullMarked;
