package io.github.planfacts.sql.interceptor;

import io.github.planfacts.sql.statement.RecordedBind;
import java.sql.Statement;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one call sends to the server: a single statement, or all that were added to a batch. A
 * listener keeps only as much of it as it needs, since a batch may have millions of rows.
 */
public interface Batch {
  void addPlain(String text);

  /** The binds are in their order. The collection changes once this has returned. */
  void addPrepared(String text, Collection<RecordedBind> binds);

  /**
   * Makes the call, and returns or throws what that does.
   *
   * @param statement is empty for the driver's COPY and {@code execSQL}, which pass none
   */
  @Nullable Object send(Optional<Statement> statement, DriverCall call) throws Throwable;
}
