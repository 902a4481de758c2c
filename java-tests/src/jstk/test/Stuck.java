package jstk.test;


/** A compiled loop without a safepoint poll. Needs -XX:-UseCountedLoopSafepoints -XX:-TieredCompilation -Xbatch. */
final class Stuck {
  static volatile boolean entered;
  static long sink;

  private Stuck() {}

  private static long mix(long value, int step) {
    return (value * 6364136223846793005L + step) / (step | 3) / (step | 5) / (step | 9) / (step | 17) / (step | 33) + value;
  }

  private static long innerStep(long value, int step) {
    return mix(mix(mix(mix(value, step), step + 1), step + 2), step + 3);
  }

  private static long pollless(int count) {
    long value = 1;
    for (int i = 0; i < count; i++) value = innerStep(value, i);
    return value;
  }

  /** Returns once the thread is in a loop that lasts for minutes. */
  static Thread startCulprit() throws InterruptedException {
    Thread culprit = Support.daemon("culprit", () -> {
      for (int i = 0; i < 20_000; i++) sink += pollless(10);
      entered = true;
      sink += pollless(Integer.MAX_VALUE - 100);
    });
    while (!entered) Thread.sleep(10);
    Thread.sleep(100);
    return culprit;
  }

  /** Prints jstk's answer, and whether HotSpot's own call has come back. */
  public static void main(String[] args) throws Exception {
    Jvmti.trace(true, null);
    Thread culprit = startCulprit();
    long before = System.nanoTime();
    long[] trace = Jvmti.trace(true, culprit);
    System.out.println("microseconds " + (System.nanoTime() - before) / 1000);
    System.out.println("methods " + Jvmti.names(trace));
    System.out.println("asking HotSpot");
    Jvmti.trace(false, culprit);
    System.out.println("HotSpot answered");
  }
}
