package jstk.test;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Starts slowly if it has an argument, and ends in the way that it is told. */
public final class Lifetime {
  private static final List<long[]> KEPT = new ArrayList<>();

  private Lifetime() {}

  private static final class Rates {
    static long sum;

    static {
      for (long end = System.nanoTime() + 900_000_000; System.nanoTime() < end;) sum++;
    }
  }

  private static void readConfig() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
      Support.daemon("config", () -> {
        try (Socket client = server.accept()) {
          Splits.sleep(1400);
          client.getOutputStream().write(1);
        } catch (java.io.IOException e) {
          throw new IllegalStateException(e);
        }
      });
      socket.getInputStream().read();
    }
  }

  private static void writeToNowhere() throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe.getMethod("putLong", long.class, long.class).invoke(instance.get(null), 24L, 1L);
  }

  private static void hoard() {
    while (true) KEPT.add(new long[100_000]);
  }

  private static void lingerAndExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Splits.sleep(600)));
    System.exit(0);
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      Class.forName("clojure.lang.RT");
      long start = System.nanoTime();
      Rates.sum = 0;
      long between = System.nanoTime();
      readConfig();
      System.out.println((between - start) / 1e9 + " " + (System.nanoTime() - between) / 1e9);
    }
    String order = Support.ready();
    if ("crash".equals(order)) writeToNowhere();
    if ("hoard".equals(order)) hoard();
    if ("linger".equals(order)) lingerAndExit();
    if ("exit".equals(order)) System.exit(7);
  }
}
