package jstk.test;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.sqlite.Function;

/** Java calls SQLite, which calls a Java function for each row. */
final class Sqlite implements Workloads.Round {
  private static final String QUERY = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000) "
                                      + "select count(distinct scramble(i)) from n";

  private static final class Scramble extends Function {
    @Override
    protected void xFunc() throws SQLException {
      result(new StringBuilder(value_text(0)).reverse().toString());
    }
  }

  private final Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");

  Sqlite() throws SQLException {
    Function.create(connection, "scramble", new Scramble());
  }

  @Override
  public void run() throws SQLException {
    try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(QUERY)) {
      Support.check(rows.next() && rows.getInt(1) == 5000, "the query's result");
    }
  }
}
