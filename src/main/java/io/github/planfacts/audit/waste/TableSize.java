package io.github.planfacts.audit.waste;

/**
 * The size of a table with all its partitions.
 *
 * @param rows those that were last counted
 * @param hasChanged whether it has changed since its last ANALYZE, or never had one
 */
public record TableSize(double pages, double rows, boolean hasChanged, double toastPages) {}
