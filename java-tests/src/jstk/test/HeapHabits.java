package jstk.test;

import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;

/** Ways to use the heap that are easily mistaken, one for each line of input. */
final class HeapHabits {
  private static final ArrayDeque<Object> KEPT = new ArrayDeque<>();
  static volatile Object last;

  private HeapHabits() {}

  static void keep(int count, int most) {
    for (int i = 0; i < count; i++) {
      KEPT.add(new byte[20_000]);
      if (KEPT.size() > most) KEPT.poll();
    }
  }

  static void litter(int count, int size) {
    for (int i = 0; i < count; i++) last = new byte[size];
  }

  static void first() {
    for (int i = 0; i < 1000; i++) last = new long[14];
  }

  static void second() {
    for (int i = 0; i < 1000; i++) last = new long[14];
  }

  private static void repeat(int times, Runnable work) {
    for (int i = 0; i < times; i++) {
      work.run();
      Splits.sleep(10);
    }
  }

  private static long majorCycles() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(each -> each.getName().equals("ZGC Major Cycles")).mapToLong(each -> each.getCollectionCount()).sum();
  }

  private static void run(String habit) {
    if (habit.equals("bounded")) {
      repeat(300, () -> {
        keep(30, 1000);
        litter(400, 20_000);
      });
    }
    if (habit.equals("cache")) keep(3000, Integer.MAX_VALUE);
    if (habit.equals("leak")) repeat(200, () -> keep(15, Integer.MAX_VALUE));
    if (habit.equals("rest")) repeat(120, () -> litter(10, 20_000));
    if (habit.equals("collect")) System.gc();
    if (habit.equals("trickle")) repeat(120, () -> litter(1, 500_000));
    if (habit.equals("trickles")) {
      // All at once: the JVM seeds its sampler with each new thread's address, which a successor would get again.
      Thread[] threads = new Thread[20];
      for (int i = 0; i < threads.length; i++) threads[i] = Support.daemon("trickle", () -> run("trickle"));
      for (Thread thread : threads) {
        while (thread.isAlive()) Splits.sleep(1);
      }
    }
    if (habit.equals("halves")) {
      for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 1000; i++) first();
        for (int i = 0; i < 1000; i++) second();
      }
    }
    if (habit.equals("flood")) {
      for (int i = 0; i < 3_000_000; i++) KEPT.add(new int[8]);
      litter(6000, 1_000_000);
      System.out.println(majorCycles());
    }
    if (habit.equals("locker")) {
      Support.daemon("critical", () -> Natives.holdCritically(new byte[8]));
      Splits.sleep(300);
      Support.daemon("allocator", () -> litter(Integer.MAX_VALUE, 20_000));
      Splits.sleep(700);
    }
  }

  public static void main(String[] args) throws Exception {
    for (String line; (line = Support.ready()) != null;) run(line);
  }
}
