package jstk.test;

import java.nio.file.Files;
import java.nio.file.Paths;

/** Has the JVM verify each class that a file lists, and then runs the named workloads once. */
final class LinkAll {
  private LinkAll() {}

  public static void main(String[] args) throws Exception {
    int linked = 0;
    for (String name : Files.readAllLines(Paths.get(args[0]))) {
      try {
        Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
        linked++;
      } catch (NoClassDefFoundError e) {
        System.out.println(name + " needs " + e.getMessage());
      }
    }
    for (int i = 1; i < args.length; i++) Workloads.named(args[i]).run();
    System.out.println("linked\t" + linked);
  }
}
