// An update waits for a row that an open transaction has locked.
// kind: stuck
// cause: Another transaction.*sql=update stock set count = 2.*reserve
// jars: h2
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

final class H2RowLocked {
  static void reserve(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate("update stock set count = 2");
    }
  }

  public static void main(String[] args) throws Exception {
    boolean broken = Run.begin(args);
    String url = "jdbc:h2:mem:shop;LOCK_TIMEOUT=600000";
    Connection forgotten = java.sql.DriverManager.getConnection(url);
    forgotten.createStatement().execute("create table stock(count int) as select 0");
    forgotten.setAutoCommit(!broken);
    forgotten.createStatement().execute("update stock set count = 1");
    System.getProperties().put("connection", forgotten);
    Connection own = java.sql.DriverManager.getConnection(url);
    Run.repeat("request", 1, () -> reserve(own));
  }
}
