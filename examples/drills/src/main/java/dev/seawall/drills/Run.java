package dev.seawall.drills;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;

/** One contender's nodes during one drill, and all that a drill can do to them. */
final class Run implements AutoCloseable {
    private static final Duration RECONNECT_DELAY = Duration.ofMillis(100);

    private final Cleanup cleanup = new Cleanup();
    private final Meter meter = new Meter();
    private final List<Node> nodes = new ArrayList<>();
    private final List<Proxies> proxiesByNode = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong versions = new AtomicLong();
    private final Settings settings;
    private final Table table;

    Run(Contender contender, Settings settings, RedisTarget redis, String namespace, Database database) {
        this.settings = settings;
        try {
            table = new Table(database, settings, meter);
            for (int i = 0; i < Settings.NODES; i++) {
                nodes.add(cleanup.add(contender.start(new Wiring(redis, newResources(), namespace, table, settings))));
            }
            cleanup.add(this::stopThreads);
            awaitSettled();
        } catch (RuntimeException e) {
            try (cleanup) {
                throw e;
            }
        }
    }

    private ClientResources newResources() {
        ClientResources.Builder builder = ClientResources.builder().reconnectDelay(Delay.constant(RECONNECT_DELAY));
        if (settings.proxied()) {
            Proxies own = cleanup.add(new Proxies());
            proxiesByNode.add(own);
            builder.socketAddressResolver(own);
        }
        ClientResources resources = builder.build();
        cleanup.add(() -> shutDown(resources));
        return resources;
    }

    static void shutDown(ClientResources resources) throws InterruptedException {
        resources.shutdown(0, 2, TimeUnit.SECONDS).await(Waits.PATIENCE.toMillis());
    }

    Table table() {
        return table;
    }

    void cutOffAllNodes() {
        proxies().forEach(Proxies::cut);
    }

    void reconnectAllNodes() {
        proxies().forEach(Proxies::restore);
    }

    void cutOffFirstNode() {
        proxies().get(0).cut();
    }

    /** Shuts down a node that is cut off and stays so. To the others that is a crash, and its calls go to them. */
    void loseFirstNode() {
        proxies().remove(0);
        threads.execute(nodes.remove(0)::close);
    }

    private List<Proxies> proxies() {
        if (!settings.proxied()) {
            throw new IllegalStateException("This drill's settings do not ask for proxies");
        }
        return proxiesByNode;
    }

    /** What came before is not measured. */
    void startMeasuring() {
        meter.restart();
    }

    void awaitSettled() {
        Waits.until("the nodes to settle on Redis", () -> nodes.stream().allMatch(Node::isSettled));
    }

    /** Node numbers wrap around, here and below. */
    void write(int node, long id) {
        long version = versions.incrementAndGet();
        nodes.get(node % nodes.size()).write(id, () -> table.update(id, version));
        meter.wrote(id, version, System.nanoTime());
    }

    /** Changes a row on a node, and tells no cache. */
    void writeWithoutEviction(int node, long id) {
        long version = versions.incrementAndGet();
        nodes.get(node % nodes.size()).table().update(id, version);
        meter.wrote(id, version, System.nanoTime());
    }

    Future<?> startRead(int node, long id) {
        return threads.submit(() -> read(node, id));
    }

    /** Has every node read every row. */
    void readAllRows() throws Exception {
        send(Traffic.burst(settings.rows() * Settings.NODES, 8, this::rowInTurn));
    }

    /** Has every node read every row, until that takes no query. */
    void cacheAllRows() {
        Waits.until("every row to be cached", () -> {
            meter.restart();
            for (int read = 0; read < settings.rows() * Settings.NODES; read++) {
                read(read, rowInTurn(read));
            }
            return meter.result().queries() == 0;
        });
    }

    /** Has all nodes warm up with every row, at the same time. */
    void warmUpAllNodes() throws Exception {
        List<Long> ids = LongStream.range(0, settings.rows()).boxed().toList();
        await(nodes.stream()
                .<Future<?>>map(node -> threads.submit(() -> node.warmUp(ids)))
                .toList());
    }

    /** The row for a read's number, such that the rows take turns on each node and the nodes are out of step. */
    long rowInTurn(int read) {
        long headStart = (long) (read % Settings.NODES) * settings.rows() / Settings.NODES;
        return (headStart + read / Settings.NODES) % settings.rows();
    }

    /** Returns once every read has been answered. Read number i goes to node number i. */
    void send(Traffic traffic) throws Exception {
        send(traffic, i -> read(i, traffic.rowOfRead().applyAsLong(i)));
    }

    Shop shop() {
        return nodes.get(0).shop();
    }

    /** Makes that many calls as fast as they go, on the nodes in turn. */
    void callShops(int calls, int threadsPerNode, Consumer<Shop> call) throws Exception {
        send(Traffic.burst(calls, threadsPerNode, i -> 0), i -> {
            long began = System.nanoTime();
            call.accept(nodes.get(i % nodes.size()).shop());
            meter.called(System.nanoTime() - began);
        });
    }

    /** Ends a drill that is judged by a total, and not by its reads. */
    void total(long right, long actual) {
        meter.total(new Result.Total(right, actual));
    }

    private void send(Traffic traffic, IntConsumer call) throws Exception {
        int callers = traffic.threadsPerNode() * Settings.NODES;
        AtomicLong start = new AtomicLong();
        CyclicBarrier ready = new CyclicBarrier(callers, () -> start.set(System.nanoTime()));
        List<Future<?>> running = new ArrayList<>();
        for (int caller = 0; caller < callers; caller++) {
            int first = caller;
            running.add(threads.submit(() -> {
                ready.await(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                for (int i = first;
                        i < traffic.reads() && !Thread.currentThread().isInterrupted();
                        i += callers) {
                    Waits.sleep(traffic.interval().multipliedBy(i).minusNanos(System.nanoTime() - start.get()));
                    call.accept(i);
                }
                return null;
            }));
        }
        await(running);
    }

    void await(List<Future<?>> reads) throws Exception {
        for (Future<?> read : reads) {
            read.get(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
    }

    private void read(int node, long id) {
        long began = System.nanoTime();
        Long version;
        try {
            version = nodes.get(node % nodes.size()).read(id);
        } catch (Table.TimedOutException | CompletionException failure) {
            if (failure instanceof CompletionException && !(failure.getCause() instanceof Table.TimedOutException)) {
                throw failure;
            }
            version = Node.REFUSED;
        }
        meter.read(id, version, began, System.nanoTime());
    }

    Result result() {
        return meter.result();
    }

    private void stopThreads() throws InterruptedException {
        proxiesByNode.forEach(Proxies::restore);
        threads.shutdownNow();
        threads.awaitTermination(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        cleanup.close();
    }
}
