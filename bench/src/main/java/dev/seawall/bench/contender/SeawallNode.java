package dev.seawall.bench.contender;

import static java.util.Objects.requireNonNull;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.bench.measure.Wait;
import java.util.function.UnaryOperator;

/** Seawall on its default settings. */
public final class SeawallNode<V> implements Node<V> {
    private static final long SMALL_BUDGET = 16L << 20;

    private final Setup<V> setup;
    private final UnaryOperator<Seawall.Builder> settings;
    private Seawall seawall;
    private SeawallCache<Long, V> cache;

    public SeawallNode(Setup<V> setup) {
        this(setup, UnaryOperator.identity());
    }

    private SeawallNode(Setup<V> setup, UnaryOperator<Seawall.Builder> settings) {
        this.setup = setup;
        this.settings = settings;
        this.seawall = connect(setup.redis(), settings);
        this.cache = cacheOf(seawall, setup.source());
    }

    /** For measuring the heap. Until the local tier is full, its growth would hide any other. */
    public static <V> SeawallNode<V> withSmallLocalTier(Setup<V> setup) {
        return new SeawallNode<>(setup, builder -> builder.localBudget(SMALL_BUDGET));
    }

    static Seawall connect(String redis) {
        return connect(redis, UnaryOperator.identity());
    }

    private static Seawall connect(String redis, UnaryOperator<Seawall.Builder> settings) {
        Seawall seawall = settings.apply(Seawall.builder())
                .redis(redis)
                .namespace(Setup.NAMESPACE)
                .build();
        Wait.until("Seawall uses Redis", () -> seawall.stats().usingRedis());
        return seawall;
    }

    /** Callers do not wait for fills or the ends of writes. An invalidation is confirmed, and queues behind those. */
    public static void drain(Seawall seawall) {
        seawall.invalidateTag("unused");
    }

    private static <V> SeawallCache<Long, V> cacheOf(Seawall seawall, Source<V> source) {
        return seawall.cache(Setup.CACHE, Long.class, source.type()).build(source::load);
    }

    public Seawall seawall() {
        return seawall;
    }

    public long localCopies() {
        return cache.stats().localEntries();
    }

    @Override
    public V get(Long key) {
        return requireNonNull(cache.get(key));
    }

    @Override
    public void write(Long key, Runnable change) {
        cache.write(key, change::run);
    }

    @Override
    public void finishBackgroundWork() {
        drain(seawall);
    }

    /** Seawall has no call for this, so a new node takes over. */
    @Override
    public void emptyLocalTier() {
        seawall.close();
        seawall = connect(setup.redis(), settings);
        cache = cacheOf(seawall, setup.source());
    }

    @Override
    public void close() {
        seawall.close();
    }
}
