// importBatch inserts in autocommit mode, so SQLite commits and syncs the disk once per row.
// kind: busy_disk|busy_cpu
// cause: importBatch
// report: https://www.raphaelbauer.com/posts/fastest-way-to-write-to-sqlite-from-java-in-2023/
// jars: sqlite-jdbc
// flags: -Xmx128m -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni
// watch: 8s
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.nio.file.*;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.Statement;

public class SqliteAutocommit extends TimedLoad {
    static boolean broken;

    static Connection db;

    static void importBatch() throws Exception {
        try (PreparedStatement p = db.prepareStatement("insert or replace into reading values (?, ?)")) {
            for (int i = 0; i < 300; i++) {
                p.setInt(1, i);
                p.setString(2, "value " + System.nanoTime());
                p.executeUpdate();
            }
        }
        if (!broken) { db.commit(); }
    }

    public static void main(String[] args) throws Exception {
        broken = args[0].equals("broken");
        Path file = Files.createTempFile("readings", ".db");
        file.toFile().deleteOnExit();
        db = DriverManager.getConnection("jdbc:sqlite:" + file);
        try (Statement s = db.createStatement()) { s.execute("create table reading (id integer primary key, v text)"); }
        db.setAutoCommit(broken);
        loop("importer", 1, 100, SqliteAutocommit::importBatch);
        report();
    }
}
