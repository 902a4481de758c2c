package jstk.test;

import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;

/** Its start is slow inside one call of a library. */
final class SlowImport {
  private SlowImport() {}

  public static void main(String[] args) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        Statement statement = connection.createStatement()) {
      while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < 3_000_000_000L)
        statement.execute("select hash('SHA-256', cast(rand() as varchar), 2000000)");
    }
    Support.ready();
  }
}
