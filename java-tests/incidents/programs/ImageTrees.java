// Every image tree is compiled with Clojure's eval and the compiled node is kept for ever, so its classes fill Metaspace.
// kind: class_leak
// cause: DynamicClassLoader
// report: https://github.com/mikera/clisk/issues/18
// jars: clojure spec.alpha core.specs.alpha
// flags: -XX:MaxMetaspaceSize=96m -XX:SoftRefLRUPolicyMSPerMB=0
import clojure.java.api.Clojure;
import clojure.lang.IFn;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

public class ImageTrees {
    static final List<Object> POPULATION = new ArrayList<>();

    static void breed(int i, boolean broken) {
        StringBuilder code = new StringBuilder("(fn* [x] [");
        for (int k = 0; k < 12; k++) code.append("((fn* [y] (* y ").append(i + k).append(".5)) x) ");
        String source = code + "])";
        IFn node = (IFn) Clojure.var("clojure.core", "eval").invoke(Clojure.read(source));
        node.invoke(0.5);
        POPULATION.add(broken ? node : source);
    }

    public static void main(String[] args) throws Exception {
        boolean broken = args[0].equals("broken");
        int i = 0;
        // These and the later ones fit into Metaspace, however fast the machine is.
        while (i < 1200 && ManagementFactory.getRuntimeMXBean().getUptime() < 7500) breed(i++, broken);
        System.out.println("ready");
        for (int k = 0; k < 600; k++) {
            breed(i++, broken);
            Thread.sleep(150);
        }
    }
}
