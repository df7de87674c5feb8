package dev.seawall.internal.runtime;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.support.Fleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A node under traffic, in a JVM of its own whose heap is full for a while and then freed. */
class FullHeapTest {
    private static final int KEYS = 50;

    private static volatile Object[] ballast;
    private static volatile boolean stopped;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void theNodeReportsAnOutageEndsEveryCallAndComesBack(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process node = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FullHeapTest.class.getName(),
                        fleet.redis().uri())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(node.waitFor(100, SECONDS)).isTrue();
            assertThat(node.exitValue()).as(Files.readString(output)).isZero();
        } finally {
            node.destroyForcibly();
        }
    }

    @Test
    void aWriteWhoseEndRunsOutOfHeapDoesNotHoldOnToItsThread() {
        AtomicBoolean full = new AtomicBoolean();
        Seawall node = fleet.node(fleet.builder().transactions(() -> {
            if (full.getAndSet(false)) {
                throw new OutOfMemoryError("at the end of a write");
            }
            return null;
        }));
        SeawallCache<Long, String> cache = rows(node).build(id -> "row");

        assertThatThrownBy(() -> cache.write(1L, () -> full.set(true))).isInstanceOf(OutOfMemoryError.class);

        assertThat(cache.get(2L)).isEqualTo("row");
        fleet.awaitFills();
        assertThat(cache.getIfPresent(2L)).as("loaded outside any write").isEqualTo("row");
        await().until(() -> node.stats().openWrites() == 0);
    }

    public static void main(String[] arguments) throws Exception {
        Seawall node =
                Seawall.builder().redis(arguments[0]).maxConcurrentLoads(4).build();
        SeawallCache<Long, String> cache = rows(node).build(id -> "row " + id);
        AtomicInteger wrongAnswers = new AtomicInteger();
        CountDownLatch warm = new CountDownLatch(4);
        List<Thread> callers = Stream.<IntConsumer>of(
                        id -> wrongAnswers.addAndGet(cache.get((long) id).equals("row " + id) ? 0 : 1),
                        id -> wrongAnswers.addAndGet(
                                cache.getAsync((long) id).join().equals("row " + id) ? 0 : 1),
                        id -> cache.write((long) id, () -> {}),
                        id -> cache.invalidate((long) id))
                .map(call -> start(call, warm))
                .toList();
        // It stands for a load whose end is lost, with its flight, its lease and its permit.
        CompletableFuture<String> lost = cache.getAsync(-1L, id -> new CompletableFuture<>());
        warm.await();

        boolean usedRedis = usesRedisAfterFullHeap(node, ofMillis(300));

        assertThat(usedRedis).isFalse();
        await().atMost(ofSeconds(30)).until(() -> node.stats().usingRedis());
        assertThat(cache.getAsync(-1L)).succeedsWithin(ofSeconds(4)).isEqualTo("row -1");
        assertThat(lost)
                .failsWithin(ofSeconds(20))
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(SeawallException.class);
        stopped = true;
        await().atMost(ofSeconds(30)).until(() -> callers.stream().noneMatch(Thread::isAlive));
        await().atMost(ofSeconds(30))
                .until(() -> node.stats().runningLoads()
                                + node.stats().heldLeases()
                                + node.stats().openWrites()
                        == 0);
        assertThat(wrongAnswers).hasValue(0);

        try (Seawall other = Seawall.builder().redis(arguments[0]).build()) {
            rows(other).build().invalidate(-1L);
            await().until(() -> cache.get(-1L, id -> "new").equals("new"));
        }
        assertThat(node.stats().heartbeatAge()).isLessThan(ofSeconds(5));
        node.close();
    }

    private static Thread start(IntConsumer call, CountDownLatch warm) {
        Thread caller = new Thread(() -> {
            for (int calls = 1; !stopped; calls++) {
                try {
                    call.accept(calls % KEYS);
                    if (calls == 2 * KEYS) {
                        warm.countDown();
                    }
                    Fleet.pace(ofMillis(1));
                } catch (RuntimeException | Error expected) {
                    // A call may fail while the heap is full. It must not hang.
                }
            }
        });
        caller.setDaemon(true);
        caller.start();
        return caller;
    }

    /** Asks right after the heap is freed, sooner than a node can connect again. */
    private static boolean usesRedisAfterFullHeap(Seawall node, Duration time) {
        var unused = node.stats();
        long nanos = time.toNanos();
        fill();
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
            fill();
        }
        ballast = null;
        return node.stats().usingRedis();
    }

    private static void fill() {
        for (int size = 1 << 16; size > 0; ) {
            try {
                Object[] more = new Object[size];
                more[0] = ballast;
                ballast = more;
            } catch (OutOfMemoryError full) {
                size /= 16;
            }
        }
    }
}
