// The reader allocates one humongous buffer for each row group, so G1 runs marking cycles and pauses without end.
// kind: long_pause|frequent_pauses|busy_collector
// cause: Humongous.*readRowGroup
// report: https://github.com/apache/parquet-java/issues/2019
// flags: -Xms200m -Xmx200m -XX:+UseG1GC
// watch: 8s
import java.util.*;

public class HugeBuffers {
    static final Map<Integer, String> dictionary = new HashMap<>();
    static volatile Object current;
    static List<byte[]> readRowGroup(int size) {
        int limit = broken ? size : 32 * 1024;
        List<byte[]> buffers = new ArrayList<>();
        for (int left = size; left > 0; left -= limit) buffers.add(new byte[Math.min(left, limit)]);
        return buffers;
    }
    public static void main(String[] args) throws Exception {
        broken = args[0].equals("broken");
        for (int i = 0; i < 750_000; i++) dictionary.put(i, "value" + i);
        loop("scan-1", 3, () -> { long t = System.nanoTime(); current = readRowGroup(2_200_000); took(t); });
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
