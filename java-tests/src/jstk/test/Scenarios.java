package jstk.test;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Short pieces of work that together pass through every kind of generated code. The test's flags keep methods named
 * interpreted* from being compiled, and those named outOfLine* from being inlined.
 */
final class Scenarios {
  interface Scenario {
    void run() throws Throwable;
  }

  interface Shape {
    int area();
  }

  abstract static class Base implements Shape {
    abstract int sides();
  }

  static long sink;
  static Object nothing;

  private final Base[] shapes = {shape(0), shape(1), shape(2), shape(3)};
  private final byte[] bytes = new byte[512];
  private final Object[] old = new Object[64];
  private final String[] strings = new String[64];
  private final MessageDigest sha = MessageDigest.getInstance("SHA-256");
  private final Cipher aes = Cipher.getInstance("AES/CBC/NoPadding");
  private final BigInteger big = BigInteger.ONE.shiftLeft(700).subtract(BigInteger.TEN);
  private final MethodHandle handle;

  Scenarios() throws GeneralSecurityException, ReflectiveOperationException {
    aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new IvParameterSpec(new byte[16]));
    handle = MethodHandles.lookup().findStatic(Scenarios.class, "outOfLineRecursion", MethodType.methodType(int.class, int.class));
  }

  static Base shape(int kind) {
    switch (kind) {
      case 0: return new Base() { public int area() { return 1; } int sides() { return 3; } };
      case 1: return new Base() { public int area() { return 2; } int sides() { return 4; } };
      case 2: return new Base() { public int area() { return 3; } int sides() { return 5; } };
      default: return new Base() { public int area() { return 4; } int sides() { return 6; } };
    }
  }

  List<Scenario> all() {
    return new ArrayList<>(Arrays.<Scenario>asList(this::calls, this::dispatch, this::allocation, this::copies, this::checksums,
        this::cryptography, this::exceptions, this::handles, this::natives, this::collections, this::mathematics));
  }

  private static int outOfLineRecursion(int depth) {
    return depth == 0 ? 1 : outOfLineRecursion(depth - 1) + depth;
  }

  private static long outOfLineManyArguments(int a, long b, double c, Object d, int e, int f, int g, int h, long i, int j) {
    return a == 0 ? b + j : interpretedManyArguments(a - 1, b, c, d, e, f, g, h, i, j) + 1;
  }

  private static long interpretedManyArguments(int a, long b, double c, Object d, int e, int f, int g, int h, long i, int j) {
    return outOfLineManyArguments(a, b, c, d, e, f, g, h, i, j) + 1;
  }

  private synchronized int outOfLineLocked(int key) {
    switch (key) {
      case 0: return 11;
      case 1: return 7;
      case 2: return 19;
      case 3: return 23;
      case 4: return 5;
      default: return outOfLineRecursion(2);
    }
  }

  private void calls() {
    sink += outOfLineRecursion(6) + outOfLineManyArguments(3, 1, 2, this, 4, 5, 6, 7, 8, 9);
    for (int i = 0; i < 6; i++) sink += outOfLineLocked(i);
  }

  private void dispatch() {
    for (Base base : shapes) sink += base.sides() + ((Shape) base).area() + (base instanceof Comparable ? 1 : 0);
  }

  private void allocation() {
    int[][][] cube = new int[2][2][(int) (sink & 3)];
    for (int i = 0; i < old.length; i += 8) old[i] = new long[i];
    old[1] = cube.clone();
    sink += new Object().hashCode() & 1;
  }

  private void copies() {
    System.arraycopy(bytes, 0, bytes, 3, 300 + (int) (sink & 7));
    System.arraycopy(strings, 0, strings, 1, 40 + (int) (sink & 7));
    outOfLineCopy(new Object[] {"a", "b", "c"}, strings);
    Arrays.fill(bytes, (byte) sink);
    sink += Arrays.equals(bytes, bytes.clone()) ? 1 : 0;
  }

  private static void outOfLineCopy(Object from, Object to) {
    System.arraycopy(from, 0, to, 0, 3);
  }

  private void checksums() {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length);
    crc.update(7);
    Adler32 adler = new Adler32();
    adler.update(bytes, 0, bytes.length);
    sink += crc.getValue() + adler.getValue();
  }

  private void cryptography() throws GeneralSecurityException {
    sha.update(bytes, 0, 128);
    sink += aes.update(bytes, 0, 64, bytes, 64) + big.multiply(big.add(BigInteger.ONE)).bitLength();
  }

  private static final RuntimeException PREPARED = new IllegalStateException();

  private static int outOfLineThrow(int depth) {
    if (depth == 0) throw PREPARED;
    synchronized (PREPARED) {
      return depth == 2 ? interpretedThrow(depth - 1) : outOfLineThrow(depth - 1);
    }
  }

  private static int interpretedThrow(int depth) {
    return outOfLineThrow(depth);
  }

  private void exceptions() {
    try {
      sink += outOfLineThrow(4);
    } catch (IllegalStateException e) {
      sink++;
    }
    try {
      sink += nothing.hashCode();
    } catch (NullPointerException e) {
      sink++;
    }
  }

  private void handles() throws Throwable {
    sink += (int) handle.invokeExact(3) + (Integer) handle.invoke((Object) 2);
  }

  private void natives() {
    sink += Natives.add(1, 2) + System.nanoTime() + System.currentTimeMillis();
    Natives.callBack(() -> sink += outOfLineRecursion(2));
  }

  private void collections() {
    Map<String, Integer> map = new HashMap<>();
    for (int i = 0; i < 4; i++) map.merge("key" + (i & 1), i, Integer::sum);
    sink += map.toString().indexOf("key1");
  }

  private void mathematics() {
    double x = (sink & 0xff) + 0.5;
    sink += (long) (Math.sin(x) + Math.exp(x / 100) + Math.log(x) + Math.pow(x, 1.5) + Math.sqrt(x) + x % 7);
  }
}
