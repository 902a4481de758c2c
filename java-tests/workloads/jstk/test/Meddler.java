package jstk.test;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;

/** Another agent, which loads a class of the application in the middle of a change. */
public final class Meddler implements ClassFileTransformer {
  private static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  static void meddle() throws UnmodifiableClassException {
    instrumentation.addTransformer(new Meddler(), true);
    instrumentation.retransformClasses(Meddler.class);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> changed, ProtectionDomain domain, byte[] bytes) {
    try {
      if (changed == Meddler.class) System.out.println(Orders.loadLate().save("early"));
    } catch (ReflectiveOperationException e) {
      System.out.println(e);
    }
    return null;
  }
}
