package jstk.test;

/** Deoptimizes one frame after another, if the JVM may compile a method again only twice. */
final class Traps {
  static volatile int sink;

  private Traps() {}

  static int pick(int branch) {
    if (branch == 1) return sink * 7;
    if (branch == 2) return sink * 9;
    if (branch == 3) return sink * 11;
    if (branch == 4) return sink * 13;
    return sink + 1;
  }

  static void spin() {
    while (true) sink = pick(4);
  }

  public static void main(String[] args) throws Exception {
    for (int branch = 1; branch <= 4; branch++) {
      for (int i = 0; i < 100_000; i++) sink = pick(0);
      sink = pick(branch);
    }
    int before = sink = 1;
    Support.daemon("trapped", Traps::spin);
    Support.await(() -> sink != before);
    Support.ready();
  }
}
