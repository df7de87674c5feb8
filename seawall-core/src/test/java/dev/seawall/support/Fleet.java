package dev.seawall.support;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The nodes and servers of one test. Afterwards, no node may hold a lease, a permit, a write, a lock or a thread. */
public final class Fleet implements AfterEachCallback {
    static {
        org.awaitility.Awaitility.setDefaultPollInterval(ofMillis(10));
        org.awaitility.Awaitility.setDefaultPollDelay(Duration.ZERO);
        org.awaitility.Awaitility.setDefaultTimeout(ofSeconds(20));
    }

    private final List<Seawall> nodes = new CopyOnWriteArrayList<>();
    private final ArrayDeque<AutoCloseable> resources = new ArrayDeque<>();
    private final ExecutorService callers = Executors.newCachedThreadPool();
    private RedisServer redis;

    /** The test's standalone Redis, started on first use. */
    public RedisServer redis() {
        if (redis == null) {
            redis = own(RedisServer.start());
        }
        return redis;
    }

    /** Returns a number from the {@code INFO} of the test's Redis. */
    public long info(String field) {
        return Servers.info(redis(), field);
    }

    public FaultProxy link() {
        return own(FaultProxy.to(redis()));
    }

    /** Closes a resource after the nodes. */
    public <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    public Seawall node() {
        return node(redis().uri());
    }

    public Seawall node(FaultProxy link) {
        return node(link.uri());
    }

    public Seawall node(String uri) {
        return node(Seawall.builder().redis(uri));
    }

    public Seawall node(Seawall.Builder builder) {
        Seawall node = builder.build();
        nodes.add(node);
        return node;
    }

    public Seawall.Builder builder() {
        return Seawall.builder().redis(redis().uri());
    }

    /** Runs a call on a thread of its own. */
    public <T> CompletableFuture<T> call(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, callers);
    }

    public CompletableFuture<Void> run(Runnable call) {
        return CompletableFuture.runAsync(call, callers);
    }

    /** Waits until Redis has answered every node's fills and releases, which their callers did not wait for. */
    public void awaitFills() {
        await().pollInterval(ofMillis(1))
                .until(() -> nodes.stream().allMatch(node -> node.stats().heldLeases() == 0));
    }

    /** Closes a node that is meant to leave something unfinished. */
    public void kill(Seawall node) {
        nodes.remove(node);
        node.close();
    }

    public static SeawallCache.Builder<Long, String> rows(Seawall node) {
        return node.cache("rows", Long.class, String.class);
    }

    public static String keyOf(long id) {
        return "seawall:rows:" + id;
    }

    public static void awaitRedis(Seawall... nodes) {
        await().until(() -> Stream.of(nodes)
                .map(Seawall::stats)
                .allMatch(stats -> stats.usingRedis() && stats.undeliveredInvalidations() == 0));
    }

    public static void awaitOutage(Seawall... nodes) {
        await().until(() -> Stream.of(nodes).noneMatch(node -> node.stats().usingRedis()));
    }

    /** Waits until Redis has answered a heartbeat that is sent from now on, and so all that the node sent before it. */
    public static void awaitHeartbeat(Seawall node) {
        awaitHeartbeatSince(System.nanoTime(), node);
    }

    static void awaitHeartbeatSince(long start, Seawall node) {
        await().until(() ->
                System.nanoTime() - start >= node.stats().heartbeatAge().toNanos());
    }

    /** Sleeps until something has aged in Redis: an entry, a lease, a mark or a member. No {@link Ticker} can do that. */
    public static void letRedisClockRun(Duration time) {
        sleep(time);
    }

    /** Sleeps to set the pace of traffic, or the length of a fault that it runs through. No assertion may depend on it. */
    public static void pace(Duration time) {
        sleep(time);
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        try {
            if (context.getExecutionException().isEmpty()) {
                await().untilAsserted(
                                () -> assertThat(nodes).map(Seawall::stats).allSatisfy(Fleet::assertIdle));
            }
        } finally {
            callers.shutdownNow();
            nodes.parallelStream().forEach(Seawall::close);
            for (AutoCloseable resource : resources) {
                resource.close();
            }
        }
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .map(Thread::getName)
                .noneMatch(name -> name.matches("seawall-(timer|worker|sweeper|loader|refresher|job)-.*|lettuce-.*")));
    }

    private static void assertIdle(NodeStats stats) {
        assertThat(List.of(
                        stats.heldLeases(),
                        stats.runningLoads(),
                        stats.queuedLoads(),
                        stats.openWrites(),
                        stats.activeLocks()))
                .as("%s", stats)
                .containsOnly(0);
    }
}
