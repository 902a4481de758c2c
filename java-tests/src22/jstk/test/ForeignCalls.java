package jstk.test;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** A downcall to qsort, which makes upcalls to compare. Needs JDK 22, or 21 with previews. */
final class ForeignCalls implements Scenarios.Scenario {
  private static final ValueLayout LONG = ValueLayout.JAVA_LONG;

  private final MethodHandle sort;
  private final MemorySegment comparator;
  private final MemorySegment numbers = Arena.global().allocate(24);

  @SuppressWarnings("restricted")
  ForeignCalls() throws ReflectiveOperationException {
    Linker linker = Linker.nativeLinker();
    sort = linker.downcallHandle(linker.defaultLookup().find("qsort").orElseThrow(), FunctionDescriptor.ofVoid(LONG, LONG, LONG, LONG));
    FunctionDescriptor comparing = FunctionDescriptor.of(ValueLayout.JAVA_INT, LONG, LONG);
    MethodHandle target = MethodHandles.lookup().findStatic(ForeignCalls.class, "compare", comparing.toMethodType());
    comparator = linker.upcallStub(target, comparing, Arena.global());
  }

  private static int compare(long left, long right) {
    return Long.compare(left, right);
  }

  @Override
  public void run() throws Throwable {
    sort.invokeExact(numbers.address(), 3L, 8L, comparator.address());
  }
}
