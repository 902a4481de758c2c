package jstk.test;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.TimeUnit;

/** Methods of every kind to trace. Each line of input calls them all, or does what it names. */
final class Traced {
  static final class Trap {
    @Override
    public String toString() {
      Support.check(false, "application code was run");
      return "";
    }
  }

  interface Priced {
    default double price(float rate) {
      return rate * 2.0;
    }

    void unpriced();
  }

  static class Base {
    Base(int size) {}
  }

  static final class Cart extends Base implements Priced {
    Cart(int size) {
      super(size > 9 ? new StringBuilder(10 / (size - 10)).length() : size);
      if (size < 0) throw new IllegalArgumentException("below \"zero\"\n");
    }

    synchronized int add(int count) {
      switch (count++) {
        case 1: case 2: case 3: return count;
        case 1000: return -1;
        default:
      }
      try {
        return 6 / (count - 1);
      } catch (ArithmeticException e) {
        synchronized (Cart.class) {
          return 0;
        }
      }
    }

    long add(String name, long count) {
      return count;
    }

    static char primitives(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
      return c;
    }

    static Object objects(Object first, Object second, Object third, Object fourth, Object fifth) {
      return first;
    }

    @Override
    public void unpriced() {}

    static void slow(int milliseconds) {
      Splits.sleep(milliseconds);
    }

    /** It differs while the method is rewritten. */
    static long ownLocation() {
      return Jvmti.stackTrace(false, null, 1, 1)[2];
    }
  }

  /** Loaded late, by a loader that knows no class but the JDK's and this one. */
  public static final class Late implements Runnable {
    public Late() {}

    @Override
    public void run() {}
  }

  static final class Closures {
    static int add(int left, int right) {
      return ((java.util.function.IntUnaryOperator) value -> value + left).applyAsInt(right);
    }
  }

  private Traced() {}

  private static void callAll() throws Exception {
    Cart cart = new Cart(1);
    Support.checkEqual(3, cart.add(2) + cart.add(0), "the result");
    cart.add("\ud83d\ude00\0\ud800", Long.MIN_VALUE);
    cart.price(0.1f);
    Cart.primitives(true, (byte) -2, '\u00e9', (short) -3, -4, 5, Float.NaN, -0.0);
    Cart.objects(TimeUnit.SECONDS, 7L, new Trap(), new int[3], new String(new char[300]).replace('\0', 'x'));
    Cart.objects(null, 'c', 1.5f, true, (byte) 1);
    for (int size : new int[] {-1, 10}) {
      try {
        Support.check(new Cart(size) == null, "an exception was lost");
      } catch (IllegalArgumentException | ArithmeticException e) {
        Support.check(e.getStackTrace()[0].getLineNumber() > 0, "its line");
      }
    }
    Support.checkEqual("ff", Integer.toHexString(255), "the JDK's result");
    try (URLClassLoader loader = new URLClassLoader(new URL[] {Traced.class.getProtectionDomain().getCodeSource().getLocation()}, null)) {
      ((Runnable) loader.loadClass("jstk.test.Traced$Late").getConstructor().newInstance()).run();
    }
  }

  public static void main(String[] args) throws Exception {
    Cart cart = new Cart(0);
    for (String line; (line = Support.ready()) != null;) {
      if (line.equals("all")) callAll();
      if (line.equals("lambda")) System.out.println(Closures.add(1, 2));
      if (line.equals("where")) System.out.println(Cart.ownLocation());
      if (line.equals("virtual")) Support.virtual("shopper", () -> Cart.slow(5)).join();
      if (line.equals("slow")) Cart.slow(60);
      for (int i = 0; line.equals("hot") && i < 200_000; i++) Support.checkEqual(2, cart.add(1), "the result");
    }
  }
}
