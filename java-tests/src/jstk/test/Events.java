package jstk.test;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/** Each line of input causes one event of each kind. */
final class Events {
  private static final class Door {}

  private static volatile long sink;

  private Events() {}

  private static WeakReference<Class<?>> loadAndDrop() throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {Events.class.getProtectionDomain().getCodeSource().getLocation()}, null)) {
      return new WeakReference<>(loader.loadClass("jstk.test.Traced$Late"));
    }
  }

  private static void enter(Door door) {
    synchronized (door) {
      sink++;
    }
  }

  private static void cause(boolean virtual) throws Exception {
    for (WeakReference<Class<?>> dropped = loadAndDrop(); dropped.get() != null;) System.gc();
    for (int i = 0; i < 20_000; i++) sink = Splits.light(sink, 3);
    Door door = new Door();
    Thread waiter;
    synchronized (door) {
      door.wait(40);
      waiter = virtual ? Support.virtual("waiter", () -> enter(door)) : Support.daemon("waiter", () -> enter(door));
      Support.await(() -> waiter.getState() == Thread.State.BLOCKED);
      Thread.sleep(60);
    }
    waiter.join();
    try {
      throw new IllegalStateException("on purpose");
    } catch (IllegalStateException e) {
      sink++;
    }
  }

  public static void main(String[] args) throws Exception {
    for (String line; (line = Support.ready()) != null;) cause(line.equals("virtual"));
  }
}
