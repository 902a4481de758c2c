package jstk.test;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Healthy requests in threads that have no name, like most virtual threads. */
final class Nameless {
  private Nameless() {}

  static int serve() throws InterruptedException {
    Thread.sleep(40);
    return 200;
  }

  public static void main(String[] args) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool(work -> new Thread(work, ""));
    Support.daemon("acceptor", () -> {
      while (true) {
        pool.submit(Nameless::serve);
        Splits.sleep(20);
      }
    });
    Support.ready();
    Runtime.getRuntime().halt(0);
  }
}
