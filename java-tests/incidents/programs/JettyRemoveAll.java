// A Jetty handler burns CPU, because HashSet.removeAll with a list as large as the set searches the list once for each element.
// kind: spike|busy_cpu
// cause: dropAssigned|removeAll
// report: https://github.com/prestodb/presto/pull/9731
// jars: jetty9-server jetty9-http jetty9-io jetty9-util servlet-api
// watch: 8s
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;

public class JettyRemoveAll extends SteadyLoad {
    static void dropAssigned(Set<String> pending, List<String> assigned, boolean broken) {
        if (broken) {
            pending.removeAll(assigned);
        } else {
            assigned.forEach(pending::remove);
        }
    }

    public static void main(String[] args) throws Exception {
        boolean broken = args[0].equals("broken");
        List<String> splits = new ArrayList<>();
        for (int i = 0; i < 8000; i++) {
            splits.add("split-" + i);
        }
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String target, Request base, HttpServletRequest request, HttpServletResponse response) throws IOException {
                Set<String> pending = new HashSet<>(splits);
                dropAssigned(pending, splits, broken);
                response.getWriter().println(pending.size());
                base.setHandled(true);
            }
        });
        server.start();
        int port = ((ServerConnector) server.getConnectors()[0]).getLocalPort();
        repeat("client", 80, () -> {
            long start = System.nanoTime();
            get(port, "/schedule");
            record(start);
        });
        report();
    }

    static void get(int port, String path) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            in.readAllBytes();
        }
    }
}
