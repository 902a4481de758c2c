package jstk.test;

import java.util.ArrayList;
import java.util.List;

/** Many parked threads: platform|virtual COUNT DEPTH. Ends with its input. */
final class Crowd {
  private Crowd() {}

  public static void main(String[] args) throws Exception {
    int depth = Integer.parseInt(args[2]);
    List<Thread> threads = new ArrayList<>();
    for (int i = Integer.parseInt(args[1]); i > 0; i--) {
      Runnable work = () -> Support.descend(depth, Support::parkForever);
      threads.add(args[0].equals("virtual") ? Support.virtual("crowd-" + i, work) : Support.daemon("crowd-" + i, work));
    }
    for (Thread thread : threads) Support.await(() -> thread.getState() == Thread.State.WAITING);
    Support.ready();
  }
}
