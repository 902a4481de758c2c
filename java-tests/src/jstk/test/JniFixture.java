package jstk.test;

import java.nio.file.Files;
import java.nio.file.Paths;

/** What harness/every_jni_function.cpp works on. Each line of input has it call them all and print the results. */
final class JniFixture {
  static {
    Support.loadHarness();
  }

  static String seen = "";
  static boolean staticZ;
  static byte staticB;
  static char staticC;
  static short staticS;
  static int staticI;
  static long staticJ;
  static float staticF;
  static double staticD;
  static Object staticL;
  boolean fieldZ;
  byte fieldB;
  char fieldC;
  short fieldS;
  int fieldI;
  long fieldJ;
  float fieldF;
  double fieldD;
  Object fieldL;

  static final class Registered {
    static native int answer();
  }

  JniFixture(float f, long j) {
    callV(f, j);
  }

  static boolean staticCallZ(float f, long j) { return j > f; }
  static byte staticCallB(float f, long j) { return (byte) (j + (long) f); }
  static char staticCallC(float f, long j) { return (char) (j + (long) f); }
  static short staticCallS(float f, long j) { return (short) (j + (long) f); }
  static int staticCallI(float f, long j) { return (int) (j + (long) f); }
  static long staticCallJ(float f, long j) { return j + (long) f; }
  static float staticCallF(float f, long j) { return f + j % 7; }
  static double staticCallD(float f, long j) { return f + j % 7; }
  static Object staticCallL(float f, long j) { return f + " " + j; }
  static void staticCallV(float f, long j) { seen += f + " " + j + ";"; }
  boolean callZ(float f, long j) { return staticCallZ(f, j); }
  byte callB(float f, long j) { return staticCallB(f, j); }
  char callC(float f, long j) { return staticCallC(f, j); }
  short callS(float f, long j) { return staticCallS(f, j); }
  int callI(float f, long j) { return staticCallI(f, j); }
  long callJ(float f, long j) { return staticCallJ(f, j); }
  float callF(float f, long j) { return staticCallF(f, j); }
  double callD(float f, long j) { return staticCallD(f, j); }
  Object callL(float f, long j) { return staticCallL(f, j); }
  void callV(float f, long j) { staticCallV(f, j); }

  /** More than fit in the registers of either kind. */
  void many(boolean z, byte b, char c, short s, int i, long j, String text, float f1, double d2, float f3, double d4, float f5,
            double d6, float f7, double d8, float f9, Object none) {
    seen += "" + z + b + c + s + i + j + text + f1 + d2 + f3 + d4 + f5 + d6 + f7 + d8 + f9 + none;
  }

  static native String callEveryFunction(byte[] classFile, ClassLoader loader);
  static native void callFatalError();
  static native void wrapExceptionCheck();
  /** A digest of the table's entries. */
  static native long table();

  public static void main(String[] args) throws Exception {
    byte[] file = Files.readAllBytes(Paths.get(JniFixture.class.getResource("Traced$Late.class").toURI()));
    for (String line; (line = Support.ready()) != null; seen = "") {
      if (line.equals("wrap")) wrapExceptionCheck();
      if (line.equals("fatal")) callFatalError();
      System.out.println(line.equals("table") ? table() : callEveryFunction(file, new ClassLoader(null) {}) + seen);
    }
  }
}
