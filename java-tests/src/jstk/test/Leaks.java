package jstk.test;

import java.lang.ref.SoftReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Fills the heap in one way: KIND COUNT. The order "clear" lets go of it, "more" adds as much again,
 * "churn" starts to make garbage, "work" keeps holders busy between their naps,
 * and "stall" tells the longest time for which a thread could not run.
 */
final class Leaks {
  static Map<String, Visit> byId = new HashMap<>();
  static final List<Runnable> LISTENERS = new CopyOnWriteArrayList<>();
  static final List<Object> PLUGINS = new ArrayList<>();
  static final ThreadLocal<List<Visit>> RECENT = ThreadLocal.withInitial(ArrayList::new);
  static final ThreadPoolExecutor MAILER = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
  static Link newest;
  static SoftReference<List<Visit>> softly;
  static ScheduledFuture<?> refresher;

  private static volatile boolean isCleared;
  private static volatile Object garbage;
  private static volatile long longestStall;
  private static volatile long workNanos;

  /** With its entry and its key, it is six objects and about 340 bytes. */
  static final class Visit implements Runnable {
    final long[] times = new long[24];
    final Long user = System.nanoTime();

    @Override
    public void run() {}
  }

  static final class Link {
    Link older;
    long value;
  }

  /** Each loader has its own copy of this class. */
  public static final class Plugin {
    static final long[] TABLE = new long[100_000];
  }

  private Leaks() {}

  private static List<Visit> visits(int count) {
    List<Visit> visits = new ArrayList<>();
    for (int i = 0; i < count; i++) visits.add(new Visit());
    return visits;
  }

  private static void keepInFrame(int count) {
    List<Visit> batch = visits(count);
    while (!isCleared) {
      LockSupport.parkNanos(20_000_000);
      for (long start = System.nanoTime(); System.nanoTime() - start < workNanos;) {}
    }
    garbage = batch.size();
  }

  /** The frames that hold the garbage have been put away once, and have returned since. */
  private static void waitAfterGarbage(int count, Object monitor) {
    pauseDeepDown(count, 20);
    synchronized (monitor) {
      System.out.println("the monitor is never free");
    }
  }

  private static void pauseDeepDown(int count, int depth) {
    if (depth > 0) {
      pauseDeepDown(count, depth - 1);
      return;
    }
    List<Visit> batch = visits(count);
    LockSupport.parkNanos(20_000_000);
    garbage = batch.size();
  }

  private static void keepInThreadLocal(int count) {
    RECENT.get().addAll(visits(count));
    while (!isCleared) LockSupport.parkNanos(20_000_000);
    RECENT.remove();
  }

  private static void loadPlugin() throws Exception {
    URL classes = Leaks.class.getProtectionDomain().getCodeSource().getLocation();
    PLUGINS.add(new URLClassLoader(new URL[] {classes}, null).loadClass(Plugin.class.getName()).getConstructor().newInstance());
  }

  private static void awaitForgottenAnswer() {
    System.out.println(new CompletableFuture<String>().thenApply(String::trim).join());
  }

  private static void fill(String kind, int count) throws Exception {
    int start = byId.size();
    for (int i = 0; kind.equals("map") && i < count; i++) byId.put("secret-" + (start + i), new Visit());
    if (kind.equals("listeners")) LISTENERS.addAll(visits(count));
    if (kind.equals("soft")) softly = new SoftReference<>(visits(count));
    if (kind.equals("garbage")) garbage = visits(count).size();
    if (kind.equals("frame")) Support.daemon("importer", () -> keepInFrame(count));
    for (int i = 0; kind.equals("virtual") && i < 100; i++) {
      Support.virtual("", () -> {
        keepInFrame(count / 100);
        Splits.sleep(1_000_000);
      });
    }
    if (kind.equals("blocked")) {
      Support.daemon("owner", () -> {
        synchronized (LISTENERS) {
          Support.virtual("", () -> waitAfterGarbage(count, LISTENERS));
          Support.parkForever();
        }
      });
    }
    for (int i = 0; kind.equals("thread-local") && i < 20; i++) Support.daemon("worker-" + i, () -> keepInThreadLocal(count / 20));
    for (int i = 0; kind.equals("loader") && i < count / 2500; i++) loadPlugin();
    if (kind.equals("queue")) {
      MAILER.execute(() -> Splits.sleep(1_000_000));
      visits(count).forEach(MAILER::execute);
    }
    for (int i = 0; kind.equals("chain") && i < count; i++) {
      Link link = new Link();
      link.older = newest;
      newest = link;
    }
    if (kind.equals("oddities")) {
      refresher = Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> garbage = 1 / (count - count), 0, 1, TimeUnit.SECONDS);
      Support.daemon("asker", Leaks::awaitForgottenAnswer);
    }
    Thread main = Thread.currentThread();
    if (kind.equals("overflow")) Support.daemon("filler", () -> overflow(main));
    Splits.sleep(300 + count / 2000);
  }

  /** The heap stays full, and the collector hardly ever rests. */
  private static void overflow(Thread main) {
    // Until it reads its input, the main thread allocates, and its death would end the JVM.
    Support.await(() -> main.getStackTrace()[0].getMethodName().equals("readBytes"));
    for (int i = 0;; i++) {
      try {
        byId.put("secret-" + i, new Visit());
      } catch (OutOfMemoryError e) {
        isCleared = true;
      }
    }
  }

  private static void clear() {
    isCleared = true;
    byId = null;
    LISTENERS.clear();
    PLUGINS.clear();
    MAILER.getQueue().clear();
    newest = null;
    Splits.sleep(200);
  }

  private static void churn() {
    for (long round = 0;; round++) {
      garbage = new Visit();
      if (round % 500 == 0) LockSupport.parkNanos(1_000_000);
    }
  }

  private static void measureStalls() {
    for (long last = System.nanoTime(), now;; last = now) {
      LockSupport.parkNanos(1_000_000);
      now = System.nanoTime();
      longestStall = Math.max(longestStall, now - last);
    }
  }

  public static void main(String[] args) throws Exception {
    fill(args[0], Integer.parseInt(args[1]));
    for (String order; (order = Support.ready()) != null;) {
      if (order.equals("clear")) clear();
      if (order.equals("gc")) System.gc();
      if (order.equals("work")) workNanos = 100_000;
      if (order.equals("more")) fill(args[0], Integer.parseInt(args[1]));
      if (order.equals("churn")) Support.daemon("churner", Leaks::churn);
      if (order.equals("watch")) Support.daemon("clock", Leaks::measureStalls);
      if (order.equals("stall")) System.out.println("stall\t" + longestStall);
      longestStall = 0;
    }
    Runtime.getRuntime().halt(0);
  }
}
