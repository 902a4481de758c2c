// One slow Caffeine load runs under a ConcurrentHashMap bin lock, so eviction and the loads of unrelated keys wait behind it.
// kind: spike|bottleneck
// cause: loadBigTenant
// report: https://github.com/ben-manes/caffeine/issues/672
// jars: caffeine
// flags: -Xmx200m
// watch: 8s
import com.github.benmanes.caffeine.cache.*;
import java.util.concurrent.*;
import java.util.*;

public class CacheSlowLoad {
    static String loadBigTenant() throws Exception { Thread.sleep(1500); return "big"; }
    static String load(int id) throws Exception { if (id == 0) return loadBigTenant(); Thread.sleep(2); return "t" + id; }
    static LoadingCache<Integer, String> cache;
    static AsyncLoadingCache<Integer, String> async;
    static String tenant(int id) { return broken ? cache.get(id) : async.get(id).join(); }
    static final java.util.concurrent.atomic.AtomicInteger requests = new java.util.concurrent.atomic.AtomicInteger();
    // One id in 500 shares the big tenant's bin, whatever the table's size. Random ids would hit it in some runs only.
    static int nextId() { int n = requests.incrementAndGet(); return n % 500 == 0 ? n / 500 * 65537 : n; }
    public static void main(String[] args) throws Exception {
        broken = args[0].equals("broken");
        cache = Caffeine.newBuilder().expireAfterWrite(500, TimeUnit.MILLISECONDS).build(CacheSlowLoad::load);
        async = Caffeine.newBuilder().expireAfterWrite(500, TimeUnit.MILLISECONDS).executor(Executors.newCachedThreadPool()).buildAsync(CacheSlowLoad::load);
        loop("report-job", 510, () -> tenant(0));
        for (int i = 0; i < 8; i++) loop("request-" + i, 5, () -> {
            long t = System.nanoTime(); tenant(nextId()); took(t);
        });
        watch();
    }

    // ---- the program's own measurement ----
    static boolean broken;
    static final List<Long> times = new ArrayList<>();
    interface Job { void run() throws Exception; }
    static void took(long since) { long d = System.nanoTime() - since; synchronized (times) { times.add(d); } }
    static void loop(String name, long pauseMs, Job job) {
        Thread t = new Thread(() -> {
            try { while (true) { job.run(); if (pauseMs > 0) Thread.sleep(pauseMs); } }
            catch (Exception e) { e.printStackTrace(); System.exit(1); }
        }, name);
        t.setDaemon(true);
        t.start();
    }
    static void watch() throws Exception {
        long cpu = 0;
        for (int i = 0; i < 45; i++) {
            Thread.sleep(2000);
            Long[] a;
            synchronized (times) { a = times.toArray(new Long[0]); times.clear(); }
            Arrays.sort(a);
            long now = ProcessHandle.current().info().totalCpuDuration().get().toMillis();
            if (a.length > 0) System.err.printf("n=%d p50=%.2fms p99=%.2fms max=%.1fms cpu=%d%%%n", a.length,
                a[a.length / 2] / 1e6, a[a.length * 99 / 100] / 1e6, a[a.length - 1] / 1e6, (now - cpu) / 20);
            cpu = now;
            if (i == 1) System.out.println("ready");
        }
        System.exit(0);
    }
}
