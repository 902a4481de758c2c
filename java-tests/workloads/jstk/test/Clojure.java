package jstk.test;

import java.lang.reflect.Method;

/** Each round compiles, runs and drops a few classes. */
final class Clojure implements Workloads.Round {
  private final Object evaluate = Class.forName("clojure.java.api.Clojure").getMethod("var", Object.class).invoke(null, "clojure.core/load-string");
  private final Method invoke = Class.forName("clojure.lang.IFn").getMethod("invoke", Object.class);
  private long round;

  Clojure() throws ReflectiveOperationException {}

  @Override
  public void run() throws ReflectiveOperationException {
    String source = "(reduce + (map (fn [x] (try (locking 'x (case (mod x 2) 0 x (/ x 0))) (catch Exception e " + ++round + "))) (range 10)))";
    Support.checkEqual(20 + 5 * round, invoke.invoke(evaluate, source), "the expression's value");
  }
}
