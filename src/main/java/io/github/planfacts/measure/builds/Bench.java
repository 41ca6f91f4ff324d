package io.github.planfacts.measure.builds;

/**
 * The servers of a comparison, with what keeps their databases alike and what records their SQL.
 */
public record Bench(PerServer<Build> builds, Alignment alignment, Reproduction reproduction) {}
