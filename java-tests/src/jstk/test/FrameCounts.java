package jstk.test;

import java.util.ArrayList;
import java.util.List;

/** The five stacks by which the signal mechanism was first tested, each with a sleeping and a spinning leaf. */
final class FrameCounts extends Thread {
  private static final String[] STACKS = {"leaf run", "leaf run1 run", "run2 run", "leaf run1 run3 run", "leaf run1 run3 run4 run"};
  private static final int[] COUNTS = {2, 3, 2, 4, 5};

  private final int shape;
  private final boolean spin;

  private FrameCounts(int shape, boolean spin) {
    this.shape = shape;
    this.spin = spin;
  }

  private native void leaf(boolean spinning);
  private native void run2(boolean spinning);
  private native void run3();

  private void run1() {
    leaf(spin);
  }

  private void run4() {
    run3();
  }

  @Override
  public void run() {
    if (shape == 0) leaf(spin);
    if (shape == 1) run1();
    if (shape == 2) run2(spin);
    if (shape == 3) run3();
    if (shape == 4) run4();
  }

  public static void main(String[] args) throws Exception {
    Support.loadHarness();
    List<FrameCounts> threads = new ArrayList<>();
    for (int i = 0; i < 2 * STACKS.length; i++) threads.add(new FrameCounts(i / 2, i % 2 == 1));
    threads.forEach(Support::start);
    Support.await(() -> Natives.holding() == threads.size());
    Support.ready();
    for (FrameCounts thread : threads) {
      Support.checkEqual(COUNTS[thread.shape], Jvmti.frameCount(true, thread), "frames of " + STACKS[thread.shape]);
      long[] trace = Jvmti.checkAgreement(thread);
      Support.checkEqual(STACKS[thread.shape], Jvmti.names(trace), "methods");
      Support.checkEqual(-1L, trace[2], "location of a native method");
    }
    Natives.releaseSpinners();
    System.out.println("interruptions " + Natives.interruptions());
  }
}
