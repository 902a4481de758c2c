/** Java calls C, whose qsort calls back into Java, which calls C again. */
public final class Demo {
  private Demo() {}

  private static native void sort();
  private static native void nap();

  private static int compare(int left, int right) {
    nap();
    return Integer.compare(left, right);
  }

  @SuppressWarnings("restricted")
  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("demo");
    Thread sorter = new Thread(Demo::sort, "sorter");
    sorter.setDaemon(true);
    sorter.start();
    Thread.sleep(700);
  }
}
