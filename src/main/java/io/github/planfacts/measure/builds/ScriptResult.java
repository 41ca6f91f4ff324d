package io.github.planfacts.measure.builds;

/**
 * What pgbench has measured so far of one script at one number of clients.
 *
 * @param perTransaction a run's duration divided by its transactions
 * @param fewestTransactions those of the shortest run
 * @param isOnCopies whether it writes, so that each run had a copy of the database
 */
public record ScriptResult(
    String name,
    Latency perTransaction,
    Latency median,
    Latency p99,
    long fewestTransactions,
    boolean isOnCopies) {}
