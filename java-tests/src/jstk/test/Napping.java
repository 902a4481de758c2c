package jstk.test;

import java.util.concurrent.locks.LockSupport;

/** Threads that change between work and a wait faster than a dump is taken. */
final class Napping {
  private static final Object LOCK = new Object();
  private static volatile long turns;

  private Napping() {}

  private static void work() {
    for (int i = 0; i < 100_000; i++) turns++;
  }

  private static void takeTurn() {
    work();
    synchronized (LOCK) {
      LockSupport.parkNanos(1_500_000);
    }
  }

  private static void repeat(String name, Runnable step) {
    new Thread(() -> {
      while (true) step.run();
    }, name).start();
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 2; i++) repeat("napper", Napping::takeTurn);
    for (int i = 0; i < 200; i++) repeat("idle", LockSupport::park);
    Support.ready();
    System.exit(0);
  }
}
