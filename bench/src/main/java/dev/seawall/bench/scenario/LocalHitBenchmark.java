package dev.seawall.bench.scenario;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toCollection;

import dev.seawall.TypeToken;
import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.ProductBean;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Shop;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.RedisInfo;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Reads keys that the local tier holds. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up.
public class LocalHitBenchmark {
    /** Room for heartbeats. Reads that missed the local tier would make hundreds of times as many. */
    private static final int IDLE_LOOKUPS_PER_SECOND = 100;

    public enum Kind {
        IMMUTABLE,
        MUTABLE,
        BEAN_LIST,
        CACHEABLE,
        THREE_ARGUMENTS
    }

    @State(Scope.Thread)
    public static class Cursor {
        int next;
    }

    @Param("SEAWALL")
    public Contender contender;

    @Param("IMMUTABLE")
    public Kind kind;

    /** A power of two. */
    @Param("1024")
    public int keyCount;

    @Param("1")
    public int listSize;

    @Param("")
    public String redis;

    private Source<?> source;
    private Node<?> node;
    private Long[] keys;
    private RedisClient client;
    private RedisCommands<String, String> counters;
    private long loads;
    private long lookups;
    private long start;

    @org.openjdk.jmh.annotations.Setup
    public void fill() {
        client = RedisClient.create(redis);
        counters = client.connect().sync();
        node = open();
        keys = LongStream.range(0, keyCount).map(Keys::at).boxed().toArray(Long[]::new);
        Arrays.stream(keys).forEach(this::read);
        Arrays.stream(keys).forEach(this::read);
        node.finishBackgroundWork();
        // In a running service, copies do not lie scattered among the garbage of their misses.
        System.gc();
        loads = source.loads();
        lookups = redisLookups();
        start = System.nanoTime();
    }

    private Node<?> open() {
        return switch (kind) {
            case IMMUTABLE -> contender.open(on(Source.products()));
            case MUTABLE -> contender.open(on(new Source<>(ProductBean.class, ProductBean::of)));
            case BEAN_LIST -> contender.open(on(new Source<>(new TypeToken<List<ProductBean>>() {}, this::beans)));
            case CACHEABLE, THREE_ARGUMENTS -> contender.openShop(on(Source.products()), null);
        };
    }

    private <V> Setup<V> on(Source<V> values) {
        source = values;
        return new Setup<>(redis, values);
    }

    private List<ProductBean> beans(long first) {
        return LongStream.range(first, first + listSize)
                .mapToObj(ProductBean::of)
                .collect(toCollection(ArrayList::new));
    }

    @Benchmark
    public Object hit(Cursor cursor) {
        return read(keys[cursor.next++ & (keys.length - 1)]);
    }

    private Object read(Long key) {
        return kind == Kind.THREE_ARGUMENTS ? ((Shop) node).getOffer(key) : node.get(key);
    }

    @TearDown
    public void check() {
        try {
            long seconds = 1 + NANOSECONDS.toSeconds(System.nanoTime() - start);
            InvalidRound.unlessEqual("Loads", source.loads() - loads, 0);
            InvalidRound.unlessAtMost("Lookups in Redis", redisLookups() - lookups, seconds * IDLE_LOOKUPS_PER_SECOND);
        } finally {
            node.close();
            client.shutdown();
        }
    }

    private long redisLookups() {
        return new RedisInfo(counters.info("stats")).lookups();
    }
}
