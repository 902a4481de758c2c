package jstk.test;

import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.catalina.Context;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback, and a client that keeps it busy. */
final class WebServer implements Workloads.Round {
  private static final int PAGE_SIZE = 4000;

  private final URL page;

  WebServer() throws Exception {
    Path folder = Files.createTempDirectory(Paths.get("").toAbsolutePath(), "tomcat");
    Files.write(folder.resolve("page.txt"), new byte[PAGE_SIZE]);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.getServer().setUtilityThreads(1);
    Context context = tomcat.addContext("", folder.toString());
    Tomcat.addServlet(context, "files", new DefaultServlet());
    context.addServletMappingDecoded("/", "files");
    tomcat.start();
    page = java.net.URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/page.txt").toURL();
  }

  @Override
  public void run() throws Exception {
    int size = 0;
    byte[] buffer = new byte[PAGE_SIZE];
    try (InputStream body = page.openConnection(Proxy.NO_PROXY).getInputStream()) {
      for (int got; (got = body.read(buffer)) > 0;) size += got;
    }
    Support.checkEqual(PAGE_SIZE, size, "the page's size");
  }
}
