package jstk.test;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jstk.Jstk;

/** Calls to trace and to label. Each line of input names what to do. No object here may be asked for its text. */
final class Orders {
  private static final Object LEDGER = new Object();
  private static final List<Object> KEPT = new ArrayList<>();
  static long sink;

  private Orders() {}

  static class Party {
    private final String name;

    Party(String name) {
      this.name = name;
    }

    @Override
    public String toString() {
      Support.check(false, "toString was called");
      return name;
    }
  }

  static final class Customer extends Party {
    private final int[] scores = {7, -1};
    private final TimeUnit unit = TimeUnit.DAYS;
    private final Party[] friends;

    Customer(String name, Party... friends) {
      super(name);
      this.friends = friends;
    }
  }

  interface Store<T> {
    int save(T item);
  }

  interface FastStore extends Store<String> {}

  static final class Disk implements Store<String> {
    private final String path = "/disk";

    @Override
    public int save(String item) {
      return 1;
    }
  }

  abstract static class Remote implements FastStore {}

  static final class Cloud extends Remote {
    private final String path = "/cloud";

    @Override
    public int save(String item) {
      return 2;
    }
  }

  static final class Stranger {
    int save(Object item) {
      return 3;
    }
  }

  static class Pricing {
    void inherited() {
      Splits.sleep(2);
    }
  }

  static final class Till extends Pricing {
    int checkout(Store<String> store) {
      int sum = store.save("cart");
      for (int i = 0; i < 3; i++) price();
      inherited();
      try {
        refuse();
      } catch (IllegalStateException expected) {
        sum++;
      }
      return sum;
    }

    private void price() {
      lookUp();
      lookUp();
    }

    private static void lookUp() {
      Splits.sleep(5);
    }

    private static void refuse() {
      throw new IllegalStateException("no");
    }
  }

  static Party place(Party customer, long count, double price) {
    return count == 0 ? null : customer;
  }

  static void crowded(int a, int b, int c, int d, int e, Party party) {}

  static void serve(Party tenant, Runnable work) {
    work.run();
  }

  static void workForRed() {
    spinAllocateAndSleep();
  }

  static void workForBlue() {
    spinAllocateAndSleep();
  }

  static void workForNobody() {
    spinAllocateAndSleep();
  }

  private static void spinAllocateAndSleep() {
    for (long end = System.nanoTime() + 5_000_000; System.nanoTime() < end;) sink += new StringBuilder("x").append(sink).length();
    synchronized (LEDGER) {
      KEPT.clear();
      KEPT.add(new byte[100_000]);
      Splits.sleep(2);
    }
  }

  @SuppressWarnings("try")
  private static void withLabel(boolean byJar, String tenant, Runnable work) {
    if (!byJar) {
      serve(new Party(tenant), work);
      return;
    }
    try (Jstk.Scope span = Jstk.span("0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"); Jstk.Scope label = Jstk.label("name", tenant)) {
      work.run();
    }
  }

  private static void workInTurns(boolean byJar, boolean isVirtual) throws InterruptedException {
    Runnable turns = () -> {
      for (int i = 0; i < 15; i++) {
        withLabel(byJar, "red", () -> {
          withLabel(byJar, "bl\u00fc\u4e16", Orders::workForBlue);
          workForRed();
        });
        try {
          withLabel(byJar, "thrown", Till::refuse);
        } catch (IllegalStateException expected) {
          workForNobody();
        }
      }
    };
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 3; i++) threads.add(isVirtual ? Support.virtual("worker", turns) : Support.daemon("worker", turns));
    for (Thread thread : threads) thread.join();
  }

  private static void deadlock(boolean byJar) {
    Object[] locks = {new Object(), new Object()};
    CountDownLatch both = new CountDownLatch(2);
    List<Thread> threads = new ArrayList<>();
    for (int side : new int[] {0, 1}) {
      threads.add(Support.daemon("stuck-" + side, () -> withLabel(byJar, "order-" + side, () -> {
        synchronized (locks[side]) {
          both.countDown();
          Support.await(() -> both.getCount() == 0);
          synchronized (locks[1 - side]) {
            sink++;
          }
        }
      })));
    }
    Support.await(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.BLOCKED));
  }

  @SuppressWarnings("try")
  private static void overflow(int depth) {
    try (Jstk.Scope label = Jstk.label("key" + depth, new String(new char[200]).replace('\0', 'v'))) {
      if (depth < 12) overflow(depth + 1);
      if (depth == 12) System.out.println(Jstk.dump());
    }
  }

  @SuppressWarnings("unchecked")
  static Store<String> loadLate() throws ReflectiveOperationException {
    return (Store<String>) Class.forName("jstk.test.Orders$Cloud").getDeclaredConstructor().newInstance();
  }

  private static void placeAll() {
    place(new Customer("ann", new Party("bob"), null), 3, 0.5);
    place(new Customer("cy"), 0, 20);
    place(new Party("dee"), 1L << 60, -1);
    place(null, 5, 0);
    crowded(1, 2, 3, 4, 5, new Party("eve"));
  }

  public static void main(String[] args) throws Exception {
    Store<String> disk = new Disk();
    for (String line; (line = Support.ready()) != null;) {
      boolean byJar = line.contains("jar");
      if (line.equals("place")) placeAll();
      if (line.equals("save")) System.out.println(disk.save("a") + loadLate().save("b") + new Stranger().save("c"));
      if (line.equals("cloud")) loadLate().save("c");
      if (line.equals("meddle")) Meddler.meddle();
      if (line.equals("checkout")) System.out.println(new Till().checkout(disk));
      if (line.startsWith("work")) workInTurns(byJar, line.contains("virtual"));
      if (line.startsWith("deadlock")) deadlock(byJar);
      if (line.equals("overflow")) overflow(1);
      if (line.equals("why")) System.out.println(Jstk.isAvailable() ? Jstk.why() : "no agent");
    }
  }
}
