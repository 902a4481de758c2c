package jstk.test;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Quiet threads in every state, for dumps to describe. Obeys commands on its input. */
final class Scene {
  static final String ODD_NAME = "odd \"\\\n\0\u001b[31m \u00e9 \ud83d\ude00 \ud800";

  private static final class First {}
  private static final class Second {}
  private static final class Signal {}

  private static volatile boolean allHoldTheirFirstLock;

  private Scene() {}

  private static void sleep(long milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void waitOn(Object monitor) {
    synchronized (monitor) {
      try {
        monitor.wait();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Takes a monitor or a Lock, as the case may be. */
  static void with(Object lock, Runnable inside) {
    if (lock instanceof Lock) {
      ((Lock) lock).lock();
      inside.run();
      return;
    }
    synchronized (lock) {
      inside.run();
    }
  }

  /** Compiled by the time that it matters, with one lock a constant. */
  private static synchronized void holdTwo(Object lock, Runnable inside) {
    with(lock, inside);
  }

  private static Thread take(String name, Object first, Object second) {
    Thread thread = Support.daemon(name, () -> with(first, () -> {
      while (!allHoldTheirFirstLock) sleep(1);
      with(second, () -> {});
    }));
    return in(Thread.State.TIMED_WAITING, thread);
  }

  private static Thread in(Thread.State state, Thread thread) {
    Support.await(() -> thread.getState() == state);
    return thread;
  }

  private static void setUp() {
    in(Thread.State.TIMED_WAITING, Support.daemon("sleeper", () -> sleep(3_600_000)));
    in(Thread.State.WAITING, Support.daemon("waiter", () -> waitOn(new Signal())));
    in(Thread.State.WAITING, Support.daemon(ODD_NAME, Support::parkForever));
    in(Thread.State.WAITING, Support.daemon("deep", () -> Support.descend(300, Support::parkForever)));
    Support.daemon("mixed", () -> Natives.callBack(() -> Natives.hold(false)));
    Support.await(() -> Natives.holding() == 1);

    Runnable[] several = {() -> {}, () -> {}, () -> {}};
    for (int i = 0; i < 9000; i++) holdTwo(new Second(), several[i % 3]);
    in(Thread.State.WAITING, Support.daemon("holder", () -> holdTwo(new Second(), Support::parkForever)));

    Object[] locks = {new First(), new Second(), new First(), new ReentrantLock()};
    Thread[] threads = {take("monitor-a", locks[0], locks[1]), take("monitor-b", locks[1], locks[0]),
                        take("mixed-a", locks[2], locks[3]), take("mixed-b", locks[3], locks[2]),
                        take("bystander", new Signal(), locks[0])};
    allHoldTheirFirstLock = true;
    for (Thread thread : threads) in(thread == threads[2] ? Thread.State.WAITING : Thread.State.BLOCKED, thread);
  }

  private static void obey(String command) throws InterruptedException {
    switch (command) {
      case "gc": System.gc(); break;
      case "thread": Support.daemon("short-lived", () -> {}).join(); break;
      case "fork": Natives.forkAndExit(); break;
      case "interruptions": System.out.println(Natives.interruptions()); break;
      case "exit": System.exit(3); break;
      case "halt": Runtime.getRuntime().halt(3); break;
      case "native-exit": Natives.exit(3); break;
      case "poll":
        Support.daemon("poller", Natives::pollBusily);
        break;
      case "long-gc":
        Object[] chain = null;
        for (int i = 0; i < 10_000_000; i++) chain = new Object[] {chain};
        System.gc();
        Support.check(chain.length == 1, "the chain is still needed");
        break;
      case "bystander":
        Support.daemon("in-the-jvm", () -> Support.descend(500, () -> {
          while (true) Jvmti.frameCount(false, null);
        }));
        break;
      case "stall":
        Stuck.startCulprit();
        System.out.println("stalling");
        System.gc();
        break;
      default: Support.check(false, "unknown command " + command);
    }
  }

  public static void main(String[] args) throws Exception {
    setUp();
    for (String command = Support.ready(); command != null; command = Support.ready()) obey(command);
  }
}
