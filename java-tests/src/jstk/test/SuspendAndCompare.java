package jstk.test;

import java.io.File;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Suspends a workload again and again, and compares jstk's trace with HotSpot's. With -Duntil=FILE, goes on until that exists. */
final class SuspendAndCompare {
  private SuspendAndCompare() {}

  public static void main(String[] args) throws Exception {
    // Loads what the comparison needs, since a suspended worker may hold a class loader's lock.
    Jvmti.checkAgreement(new Thread());
    Jvmti.resume(Thread.currentThread());
    Thread worker = Workloads.repeat(Workloads.named(args[0]));
    Random random = new Random();
    Set<Long> innermost = new HashSet<>();
    long frames = 0;
    File until = new File(System.getProperty("until", "."));
    for (int left = Integer.parseInt(args[1]); left > 0 || !until.exists(); left--) {
      LockSupport.parkNanos(random.nextInt(1_000_000));
      // Wherever the signal lands, there must be an answer.
      Support.checkEqual(0L, Jvmti.trace(true, worker)[0], "the error for a running thread");
      Support.checkEqual(0, Jvmti.suspend(worker), "suspending");
      long[] trace = Jvmti.checkAgreement(worker);
      Jvmti.resume(worker);
      frames += trace.length / 2;
      if (trace.length > 1) innermost.add(trace[1]);
    }
    System.out.println("frames " + frames);
    System.out.println("methods " + innermost.size());
  }
}
