package jstk.test;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import jstk.Jstk;

/** Hands work to other threads in many ways. Each call of `step` says which label it should have. */
public final class Tasks {
  private static final Semaphore DONE = new Semaphore(0);
  private static final ExecutorService SINGLE = Executors.newSingleThreadExecutor();
  private static final ExecutorService POOL = Executors.newFixedThreadPool(3);
  private static final ScheduledExecutorService TIMER = Executors.newScheduledThreadPool(1);

  private Tasks() {}

  static final class Order {
    int state = 1;
  }

  static void step(String route, String request) {
    DONE.release();
  }

  static void ship(Order order) {
    order.state++;
  }

  private static final class Hooked extends ThreadPoolExecutor {
    Hooked() {
      super(2, 2, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {}
  }

  private static class Polite extends ThreadPoolExecutor {
    Polite() {
      super(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
      super.beforeExecute(thread, task);
    }
  }

  private static Map<String, Executor> routes(boolean withLibraries) throws ReflectiveOperationException {
    Map<String, Executor> routes = new LinkedHashMap<>();
    ForkJoinPool forkJoin = new ForkJoinPool(2);
    routes.put("execute", POOL);
    routes.put("submit", POOL::submit);
    routes.put("subclass", new Hooked());
    routes.put("schedule", task -> TIMER.schedule(task, 2, TimeUnit.MILLISECONDS));
    routes.put("runAsync", CompletableFuture::runAsync);
    routes.put("chain", task -> CompletableFuture.runAsync(() -> {}, POOL).thenRunAsync(() -> {}).thenRunAsync(task, SINGLE));
    routes.put("stream", task -> forkJoin.execute(() -> IntStream.range(0, 64).parallel().filter(i -> i == 3).forEach(i -> task.run())));
    // A thread that knows nothing of the request completes the future, as one that reads a socket does.
    Queue<CompletableFuture<Void>> open = new ConcurrentLinkedQueue<>();
    TIMER.scheduleWithFixedDelay(() -> {
      for (CompletableFuture<Void> future; (future = open.poll()) != null;) future.complete(null);
    }, 0, 1, TimeUnit.MILLISECONDS);
    routes.put("stage", task -> {
      CompletableFuture<Void> answer = new CompletableFuture<>();
      answer.thenRunAsync(() -> {}, POOL).thenCombine(answer, (a, b) -> a).thenRun(task);
      open.add(answer);
    });
    Executor ordered = new Polite();
    Queue<Runnable> inner = new ConcurrentLinkedQueue<>();
    Runnable shared = () -> inner.remove().run();
    routes.put("shared", task -> {
      inner.add(task);
      ordered.execute(shared);
    });
    if (Integer.parseInt(System.getProperty("java.specification.version").replace("1.", "")) >= 21) {
      routes.put("virtual", task -> Support.virtual("v", () -> {
        Splits.sleep(1);
        task.run();
      }));
    }
    if (!withLibraries) return routes;
    routes.put("netty", (Executor) Class.forName("io.netty.channel.nio.NioEventLoopGroup").getConstructor(int.class).newInstance(2));
    Object jetty = Class.forName("org.eclipse.jetty.util.thread.QueuedThreadPool").getConstructor().newInstance();
    jetty.getClass().getMethod("start").invoke(jetty);
    routes.put("jetty", (Executor) jetty);
    Object rx = Class.forName("io.reactivex.rxjava3.schedulers.Schedulers").getMethod("computation").invoke(null);
    Method schedule = rx.getClass().getMethod("scheduleDirect", Runnable.class);
    routes.put("rx", task -> {
      try {
        schedule.invoke(rx, task);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    });
    return routes;
  }

  @SuppressWarnings("try")
  private static void travel(Map<String, Executor> routes) throws InterruptedException {
    for (int i = 0; i < 30; i++) {
      String request = i % 3 == 2 ? null : "r" + i;
      try (Jstk.Scope scope = Jstk.label("request", request)) {
        routes.forEach((route, executor) -> executor.execute(() -> step(route, request)));
      }
    }
    DONE.acquire(30 * routes.size());
  }

  /** The pool's only worker has a label of its own, and runs the tasks of other requests while it waits. */
  @SuppressWarnings("try")
  private static void help() throws Exception {
    ForkJoinPool pool = new ForkJoinPool(1);
    Semaphore begun = new Semaphore(0);
    Semaphore queued = new Semaphore(0);
    Future<?> helper = pool.submit(() -> {
      try (Jstk.Scope scope = Jstk.label("request", "own")) {
        begun.release();
        queued.acquireUninterruptibly();
        ForkJoinTask.helpQuiesce();
        step("helper", "own");
      }
    });
    begun.acquire();
    for (String request : new String[] {"other", "own"}) {
      try (Jstk.Scope scope = Jstk.label("request", request)) {
        pool.execute(() -> step("helped", request));
      }
    }
    queued.release();
    helper.get();
    DONE.acquire(3);
  }

  /** Returns the nanoseconds that its tasks have waited. */
  private static long queueUp() throws InterruptedException {
    AtomicLong waited = new AtomicLong();
    for (int i = 0; i < 10; i++) {
      long submitted = System.nanoTime();
      SINGLE.execute(() -> {
        waited.addAndGet(System.nanoTime() - submitted);
        Splits.sleep(40);
        DONE.release();
      });
    }
    DONE.acquire(10);
    return waited.get();
  }

  static void checkOut() {
    SINGLE.execute(() -> Splits.sleep(200));
    CompletableFuture.runAsync(() -> Splits.sleep(100), SINGLE).join();
  }

  /** Each scope stays open until a later request has begun, and another thread closes it. */
  private static void closeElsewhere() throws Exception {
    List<Jstk.Scope> open = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      open.add(Jstk.label("request", "r" + i));
      if (i > 0 && (i < 10 || i > 30)) POOL.submit(open.remove(0)::close).get();
      step("elsewhere", "r" + i);
    }
    for (Jstk.Scope scope : open) POOL.submit(scope::close).get();
    step("elsewhere", null);
  }

  /** An executor must give back the very objects that it was given. */
  private static void checkIdentity() throws InterruptedException {
    ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(2));
    Runnable first = () -> {};
    Runnable second = () -> {};
    pool.execute(DONE::acquireUninterruptibly);
    pool.execute(first);
    pool.execute(second);
    try {
      pool.execute(second);
      Support.check(false, "the queue is full");
    } catch (RejectedExecutionException expected) {
      Support.check(pool.remove(first) && pool.shutdownNow().get(0) == second, "the tasks are the same");
    }
    DONE.release();
    pool.awaitTermination(1, TimeUnit.MINUTES);
  }

  /** One object is queued again and again, and each of its runs waits for 50 others. */
  private static void keepBacklog() {
    ExecutorService pool = Executors.newFixedThreadPool(1);
    pool.execute(new Runnable() {
      private int copies = 50;

      @Override
      public void run() {
        for (; copies > 0; copies--) pool.execute(this);
        pool.execute(this);
        java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
      }
    });
  }

  public static void main(String[] args) throws Exception {
    Map<String, Executor> routes = routes(args.length > 0);
    // The workers are in their loops before any agent comes.
    travel(routes);
    for (String order; (order = Support.ready()) != null;) {
      if (order.equals("travel")) travel(routes);
      if (order.equals("queue")) System.out.println(queueUp());
      if (order.equals("help")) help();
      if (order.equals("call")) checkOut();
      if (order.equals("backlog")) keepBacklog();
      if (order.equals("elsewhere")) closeElsewhere();
      if (order.equals("identity")) checkIdentity();
      Order parcel = new Order();
      for (int i = 0; order.equals("ship") && i < 3; i++) ship(parcel);
    }
    System.exit(0);
  }
}
