/** What the catalog said about the tables and indexes of a plan, as immutable values. */
@NullMarked
package io.github.planfacts.plan.catalog;

import org.jspecify.annotations.NullMarked;
