package io.github.planfacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * TPC-H with its primary and foreign keys, and no other index. The rows and the queries are those
 * of the library io.trino.tpch.
 */
public record Tpch(double scale) implements Dataset {
  private static final String KEYS =
      """
      ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
      ALTER TABLE nation ADD PRIMARY KEY (n_nationkey), ADD FOREIGN KEY (n_regionkey) REFERENCES region;
      ALTER TABLE part ADD PRIMARY KEY (p_partkey);
      ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey), ADD FOREIGN KEY (s_nationkey) REFERENCES nation;
      ALTER TABLE customer ADD PRIMARY KEY (c_custkey), ADD FOREIGN KEY (c_nationkey) REFERENCES nation;
      ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey), ADD FOREIGN KEY (ps_partkey) REFERENCES part, ADD FOREIGN KEY (ps_suppkey) REFERENCES supplier;
      ALTER TABLE orders ADD PRIMARY KEY (o_orderkey), ADD FOREIGN KEY (o_custkey) REFERENCES customer;
      ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber), ADD FOREIGN KEY (l_orderkey) REFERENCES orders, ADD FOREIGN KEY (l_partkey, l_suppkey) REFERENCES partsupp
      """;

  /** The statements of query 1 to 22. All but the last of them make a view. */
  public static List<Sql> query(int number) {
    return SqlText.split(
        Sql.of(
            Uncheck.get(
                () ->
                    IOUtils.resourceToString(
                        "/io/trino/tpch/queries/q" + number + ".sql", UTF_8))));
  }

  @Override
  public void seed(DataSource database) throws SQLException {
    try (Connection connection = database.getConnection()) {
      for (TpchTable<?> table : TpchTable.getTables()) {
        load(table, connection);
      }
      Jdbc.execute(connection, KEYS);
      Jdbc.execute(connection, "VACUUM ANALYZE");
    }
  }

  private void load(TpchTable<?> table, Connection connection) throws SQLException {
    Jdbc.execute(
        connection,
        table.getColumns().stream()
            .map(column -> column.getColumnName() + " " + type(column))
            .collect(Collectors.joining(", ", "CREATE TABLE " + table.getTableName() + " (", ")")));
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + table.getTableName() + " FROM STDIN (DELIMITER '|')");
    for (TpchEntity row : table.createGenerator(scale, 1, 1)) {
      byte[] line = (row.toLine().replaceFirst("\\|$", "") + "\n").getBytes(UTF_8);
      copy.writeToCopy(line, 0, line.length);
    }
    copy.endCopy();
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case INTEGER, IDENTIFIER -> "integer NOT NULL";
      case DATE -> "date NOT NULL";
      case DOUBLE -> "numeric(15, 2) NOT NULL";
      case VARCHAR -> "text NOT NULL";
    };
  }
}
