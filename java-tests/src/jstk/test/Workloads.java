package jstk.test;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Real programs to observe. Each is one round of work, to be repeated. */
final class Workloads {
  interface Round {
    void run() throws Exception;
  }

  private Workloads() {}

  /** The other workloads need libraries, so they are compiled apart and found by name. */
  static Round named(String name) throws Exception {
    if (name.equals("Javac")) return javac();
    return (Round) Class.forName("jstk.test." + name).getDeclaredConstructor().newInstance();
  }

  static Thread repeat(Round round) {
    return Support.daemon("worker", () -> {
      try {
        while (true) round.run();
      } catch (Exception e) {
        e.printStackTrace();
        Support.check(false, "the workload failed");
      }
    });
  }

  /** Compiles these tests. */
  private static Round javac() throws IOException {
    List<String> arguments = new ArrayList<>();
    arguments.add("-nowarn");
    arguments.add("-d");
    arguments.add(Files.createTempDirectory(new File(".").toPath(), "classes").toString());
    for (File file : new File(System.getenv("JSTK_JAVA_SOURCES")).listFiles()) {
      if (file.getName().startsWith(System.getProperty("compileOnly", ""))) arguments.add(file.getPath());
    }
    String[] array = arguments.toArray(new String[0]);
    return () -> Support.checkEqual(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, array), "javac's status");
  }

  /** Runs the named workload for a number of rounds, or until the end of input. */
  public static void main(String[] args) throws Exception {
    Round round = named(args[0]);
    if (args.length > 1) {
      for (int left = Integer.parseInt(args[1]); left > 0; left--) round.run();
      return;
    }
    repeat(round);
    Support.ready();
  }
}
