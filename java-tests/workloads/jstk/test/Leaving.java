package jstk.test;

/** Keeps threads busy, and ends in the given way after the given milliseconds, with status 3 if it can choose. */
final class Leaving {
  private static volatile long sink;

  private Leaving() {}

  static long work(int turns) {
    return Splits.heavy(sink, turns) + Natives.add(turns, 1);
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 2; i++) {
      Support.daemon("busy", () -> {
        while (true) {
          Natives.askLength(new int[1], 3);
          sink = work(20_000);
          Splits.sleep(1);
        }
      });
    }
    Thread.sleep(Long.parseLong(args[1]));
    if (args[0].equals("exit")) System.exit(3);
    if (args[0].equals("halt")) Runtime.getRuntime().halt(3);
    if (args[0].equals("native-exit")) Natives.exit(3);
  }
}
