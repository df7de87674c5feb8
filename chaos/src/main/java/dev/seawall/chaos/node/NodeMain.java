package dev.seawall.chaos.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.seawall.Seawall;
import dev.seawall.chaos.history.Event.Dialed;
import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.Recorder;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.testkit.FaultNetwork;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;

/** The main class of a node. It takes {@link NodeCommand}s on standard input, and shuts down when that ends. */
public final class NodeMain implements AutoCloseable {
    /** The variable that holds the JDBC URL. It has a password, so it is not an argument. */
    public static final String DATABASE_URL = "CHAOS_DATABASE_URL";

    private static final int READERS = 6;
    private static final int WRITERS = 3;
    private static final int CONTENDERS = 2;
    private static final int CONTENDER_PAUSE_MILLIS = 20;
    private static final int READ_PAUSE_MILLIS = 15;
    private static final int WRITE_PAUSE_MILLIS = 90;
    private static final int SAMPLE_PAUSE_MILLIS = 10;
    private static final int AUDIT_PAUSE_MILLIS = 100;

    private final NodeRecorder history;
    private final Random random;
    private final FaultNetwork network = new FaultNetwork();
    private final Database database;
    private final Seawall seawall;
    private final Caches caches;
    private final Canaries canaries;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Semaphore release = new Semaphore(0);
    private volatile boolean working = true;

    private NodeMain(NodeRecorder history, String redisUri, long seed, OutboxUse use) {
        boolean outbox = use != OutboxUse.NONE;
        this.history = history;
        random = new Random(seed);
        // Loads, the writers, held writes, two scans, the catalog and the outbox.
        database = new Database(
                requireNonNull(System.getenv(DATABASE_URL)), TestCache.LOAD_CAP + WRITERS + (outbox ? 9 : 6), history);
        ClientResources resources = ClientResources.builder()
                .socketAddressResolver(MappingSocketAddressResolver.create(DnsResolvers.UNRESOLVED, this::dial))
                .build();
        Seawall.Builder node = Seawall.builder()
                .redis(redisUri)
                .namespace(TestCache.NAMESPACE)
                .maxConcurrentLoads(TestCache.LOAD_CAP)
                .clientResources(resources)
                .transactions(database::ambientTransaction);
        seawall = (outbox ? node.outbox(database.outbox(use)) : node).build();
        database.trackFor(seawall);
        caches = new Caches(seawall, database);
        canaries = new Canaries(seawall, history);
        if (history.node == 1) {
            caches.putInUseForWrites(seawall);
        }
    }

    /** Takes the history's directory, the node's number, the clock's origin, the Redis URI, a seed, and the use of an outbox. */
    public static void main(String[] args) throws IOException {
        int node = Integer.parseInt(args[1]);
        NodeRecorder history =
                new NodeRecorder(node, new RunClock(Long.parseLong(args[2])), new Recorder(Path.of(args[0]), node));
        System.setErr(new RemedyLog(System.err, history));
        int status = 1;
        try (NodeMain member = new NodeMain(history, args[3], Long.parseLong(args[4]), OutboxUse.valueOf(args[5]))) {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> {
                String[] words = line.split(" ", -1);
                boolean answer = member.obey(NodeCommand.valueOf(words[0]), Integer.parseInt(words[1]));
                System.out.println(history.now() + " " + answer);
            });
            status = 0;
        } catch (RuntimeException e) {
            history.unexpected(e);
        }
        System.exit(status);
    }

    private HostAndPort dial(HostAndPort server) {
        history.record(new Dialed(history.node, server.getPort(), history.now()));
        return HostAndPort.of(server.getHostText(), network.route(server.getPort()));
    }

    private boolean obey(NodeCommand order, int number) {
        switch (order) {
            case REPORT -> {
                return history.sample(seawall).isWell();
            }
            case REFILL_CANARIES -> {
                return canaries.refill();
            }
            case START_WORK -> startWork();
            case HOLD_BEFORE_COMMIT -> holdWrite(Writer::writeWith, /* afterCommit= */ false);
            case HOLD_AFTER_COMMIT -> holdWrite(Writer::writeWith, /* afterCommit= */ true);
            case HOLD_TAG_AFTER_COMMIT -> holdWrite(Writer::writeTagWith, /* afterCommit= */ true);
            case HOLD_SQL_AFTER_COMMIT -> holdWrite(Writer::writeSqlWith, /* afterCommit= */ true);
            case RELEASE -> release.release();
            case SLOW_LOADS -> database.slowLoadsBy(number);
            case CUT -> network.cut();
            case REFUSE -> network.refuse();
            case DELAY -> network.delay(Duration.ofMillis(number));
            case RESTORE -> network.restore();
            case CUT_LINK -> network.proxy(number).cut();
            case RESET_LINK -> network.proxy(number).reset();
            case HOLD_REPLIES -> network.proxy(number).holdReplies();
            case BLACKHOLE_LINK -> network.proxy(number).blackholeExisting();
        }
        return true;
    }

    private void startWork() {
        repeat(() -> history.sample(seawall), () -> SAMPLE_PAUSE_MILLIS);
        for (TestCache testCache : TestCache.values()) {
            repeat(new AuditWatch(testCache, caches, history)::look, () -> AUDIT_PAUSE_MILLIS);
            if (testCache.isFiltered()) {
                FilterWatch watch = new FilterWatch(testCache, caches, history, new Random(random.nextLong()));
                repeat(watch::look, () -> SAMPLE_PAUSE_MILLIS);
            }
        }
        for (int i = 0; i < READERS; i++) {
            repeat(new Reader(caches, history, new Random(random.nextLong()))::burst, () -> READ_PAUSE_MILLIS);
        }
        for (int i = 0; i < WRITERS; i++) {
            Random own = new Random(random.nextLong());
            repeat(
                    new Writer(seawall, caches, database, history, own)::writeAny,
                    () -> own.nextInt(2 * WRITE_PAUSE_MILLIS));
        }
        for (int i = 0; i < CONTENDERS; i++) {
            repeat(
                    new LockWorkload(seawall, history, new Random(random.nextLong()))::hold,
                    () -> CONTENDER_PAUSE_MILLIS);
            repeat(
                    new LockWorkload(seawall, history, new Random(random.nextLong()))::add,
                    () -> CONTENDER_PAUSE_MILLIS);
        }
    }

    private void repeat(Runnable step, IntSupplier pauseMillis) {
        threads.execute(() -> {
            while (working) {
                step.run();
                RunClock.sleep(pauseMillis.getAsInt());
            }
        });
    }

    /** Returns once the write stands still, or has failed before it got there. */
    private void holdWrite(BiConsumer<Writer, Writer.Pause> write, boolean afterCommit) {
        CompletableFuture<Void> standing = new CompletableFuture<>();
        Writer writer = new Writer(seawall, caches, database, history, new Random(random.nextLong()));
        release.drainPermits();
        threads.execute(() -> {
            write.accept(writer, new Writer.Pause(afterCommit, () -> {
                standing.complete(null);
                release.acquireUninterruptibly();
            }));
            standing.complete(null);
        });
        NodeRecorder.await(standing);
    }

    @Override
    public void close() {
        working = false;
        release.release();
        threads.shutdown();
        try {
            if (!threads.awaitTermination(30, TimeUnit.SECONDS)) {
                throw new IllegalStateException("A call has not ended after 30 s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        seawall.close();
        database.close();
        network.close();
    }
}
