package jstk.test;

/** Loads an agent through the attach API: PID LIBRARY OPTIONS. By reflection, since JDK 8 keeps it in tools.jar. */
final class Attach {
  private Attach() {}

  public static void main(String[] args) throws Exception {
    Class<?> api = Class.forName("com.sun.tools.attach.VirtualMachine");
    Object vm = api.getMethod("attach", String.class).invoke(null, args[0]);
    api.getMethod("loadAgentPath", String.class, String.class).invoke(vm, args[1], args[2]);
  }
}
