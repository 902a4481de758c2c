package jstk.test;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A database written in Java. */
final class H2 implements Workloads.Round {
  @Override
  public void run() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:"); Statement statement = connection.createStatement()) {
      statement.execute("create table t(n int primary key, s varchar) as select x, 'row ' || mod(x, 7) from system_range(1, 300)");
      ResultSet rows = statement.executeQuery("select sum(n), count(distinct s) from t");
      Support.check(rows.next() && rows.getInt(1) == 45150 && rows.getInt(2) == 7, "the query's result");
    }
  }
}
