package dev.seawall.bench.measure;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.Predicate;
import javax.management.JMException;
import javax.management.ObjectName;

/** This process's own counters. */
public final class Jvm {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private Jvm() {}

    /** Otherwise the round after a full collection would pay for growing the heap again. */
    public static void keepHeap() {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).setVMOption("MaxHeapFreeRatio", "100");
    }

    public static double cpuMicros() {
        return SYSTEM.getProcessCpuTime() / 1e3;
    }

    public static long compilerMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    /** Finer than {@link #cpuMicros}, and without the compiler and the collector. Threads that end drop out of it. */
    public static double threadCpuMicros(Predicate<Thread> counted) {
        var threads = ManagementFactory.getThreadMXBean();
        return Thread.getAllStackTraces().keySet().stream()
                        .filter(counted)
                        .mapToLong(thread -> Math.max(0, threads.getThreadCpuTime(thread.getId())))
                        .sum()
                / 1e3;
    }

    /** Collects, and counts the live objects. The heap's own figure would include gaps that the collector left. */
    public static double liveMegabytes() {
        try {
            Object histogram = ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "gcClassHistogram",
                            new Object[] {null},
                            new String[] {String[].class.getName()});
            String text = histogram.toString().strip();
            return Long.parseLong(text.substring(text.lastIndexOf(' ') + 1)) / 1e6;
        } catch (JMException e) {
            throw new IllegalStateException("This JVM gives no class histogram", e);
        }
    }

    /**
     * Closed clients leave threads that end after a second, and objects that take a finalizer to go. Both would be taken
     * off a difference that is measured next.
     */
    public static void shedEarlierWork(Duration patience) {
        for (int pass = 0; pass < 2; pass++) {
            System.gc();
            Wait.sleep(patience);
        }
    }

    public static int threads() {
        return ManagementFactory.getThreadMXBean().getThreadCount();
    }

    public static long machineMemory() {
        return SYSTEM.getTotalMemorySize();
    }
}
