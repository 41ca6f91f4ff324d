/**
 * Says why a scan wastes work, and what may help. A rule reads parsed conditions and catalog facts,
 * and needs no connection.
 */
@NullMarked
package io.github.planfacts.audit.rules;

import org.jspecify.annotations.NullMarked;
