package io.github.planfacts.plan.catalog;

import java.util.List;
import java.util.Optional;

/**
 * What the server said about a plan's tables, while its session was at hand.
 *
 * @param server the server's version and kind
 * @param content whether the tables hold their rows
 * @param relations the tables and indexes that the plan names
 * @param filtered more on the tables that the plan filters, which may say why no index served
 * @param oldestSession another session whose snapshot can hold VACUUM back, if that may matter
 */
public record CatalogFacts(
    String server,
    TableContent content,
    List<Relation> relations,
    List<TableFacts> filtered,
    Optional<String> oldestSession) {}
