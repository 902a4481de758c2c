package jstk.test;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Redefines a class whose methods are on other threads' stacks, both asleep and running. */
final class Redefinition {
  static final class Target {
    static volatile Object sink;

    static void changed(Runnable inside) {
      sink = "version A";
      unchanged(inside);
    }

    static void unchanged(Runnable inside) {
      inside.run();
    }
  }

  private Redefinition() {}

  public static void main(String[] args) throws Exception {
    byte[] file = Files.readAllBytes(Paths.get(Target.class.getResource("Redefinition$Target.class").toURI()));
    int letter = new String(file, StandardCharsets.ISO_8859_1).indexOf("version A") + "version ".length();
    Thread sleeper = Support.daemon("sleeper", () -> Target.changed(Support::parkForever));
    Thread runner = Support.daemon("runner", () -> {
      while (true) Target.changed(() -> Support.descend(5, () -> {}));
    });
    Support.await(() -> sleeper.getState() == Thread.State.WAITING && runner.getStackTrace().length > 1);
    for (int round = 0; round < 25; round++) {
      file[letter]++;
      Support.checkEqual(0, Jvmti.redefine(Target.class, file), "redefining");
      if (round % 10 == 0) System.gc();
      Jvmti.checkAgreement(sleeper);
      for (int i = 0; i < 20; i++) {
        long[] running = Jvmti.trace(true, runner);
        if (!Jvmti.names(running).endsWith(" run")) Support.check(false, "round " + round + ": " + Jvmti.describe(running));
        Jvmti.suspend(runner);
        Jvmti.checkAgreement(runner);
        Jvmti.resume(runner);
      }
    }
  }
}
