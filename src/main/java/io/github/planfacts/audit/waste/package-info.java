/** Finds the scans of a plan that read far more than the statement needs. */
@NullMarked
package io.github.planfacts.audit.waste;

import org.jspecify.annotations.NullMarked;
