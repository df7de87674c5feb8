package dev.seawall.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a JVM of its own, with a common flag that lets every collection clear soft references. */
class HeapTest {
    private static volatile Object[] ballast;

    @Test
    void anOrdinaryCollectionIsNoExhaustionAndAFullHeapIsEvenOnceItIsFreed(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseG1GC",
                        "-XX:SoftRefLRUPolicyMSPerMB=0",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        HeapTest.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(100, SECONDS)).isTrue();
            assertThat(jvm.exitValue()).as(Files.readString(output)).isZero();
        } finally {
            jvm.destroyForcibly();
        }
    }

    public static void main(String[] arguments) {
        Heap.observe();
        SoftReference<Object> witness = new SoftReference<>(new Object());
        while (!witness.refersTo(null)) {
            ballast = new Object[1 << 10];
        }
        assertThat(Heap.exhaustions()).as("after ordinary collections").isZero();

        try {
            while (true) {
                Object[] more = new Object[1 << 10];
                more[0] = ballast;
                ballast = more;
            }
        } catch (OutOfMemoryError full) {
            ballast = null;
        }
        System.gc();
        Heap.observe();
        assertThat(Heap.exhaustions()).as("after a full heap").isPositive();
    }
}
