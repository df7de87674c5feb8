package dev.seawall.bench.feature;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.AtomicValue;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallLock;
import dev.seawall.TypeToken;
import dev.seawall.WriteScope;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.SeawallApplication;
import dev.seawall.bench.contender.SeawallNode;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.spring.CacheOptions;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;

/** What one caller waits for each feature, on a small and a large input. It is for finding gaps, and has no targets. */
public final class Features {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(10);
    private static final int TURNS_A_ROUND = 16;

    private final Plan plan;
    private final Rows rows;
    private final Caches caches;
    private final Seawall seawall;
    private final Annotated annotated;
    private final SeawallCache<Long, List<Product>> plain;
    private final SeawallCache<Long, List<Product>> remote;
    private final Map<String, Rounds.Trial> trials = new LinkedHashMap<>();

    private Features(Plan plan, Rows rows, Caches caches, ConfigurableApplicationContext context) {
        this.plan = plan;
        this.rows = rows;
        this.caches = caches;
        seawall = context.getBean(Seawall.class);
        annotated = context.getBean(Annotated.class);
        plain = caches.build(seawall, Caches.PLAIN);
        remote = caches.build(seawall, Caches.REMOTE);
    }

    public static Result run(Plan plan) {
        Rows rows = new Rows();
        Caches caches = new Caches(rows, 1_000, Math.max(2_000, plan.scaled(1_000_000)));
        try (RedisServer redis = RedisServer.start();
                var context = SeawallApplication.start(redis.uri(), beans -> {
                    beans.registerBean(Annotated.class, () -> new Annotated(rows));
                    for (CacheOptions options : caches.springOptions()) {
                        beans.registerBean(
                                "options" + beans.getBeanDefinitionCount(), CacheOptions.class, () -> options);
                    }
                })) {
            Features features = new Features(plan, rows, caches, context);
            features.reads();
            features.bulkReads();
            features.writes();
            features.tags();
            features.keys();
            features.refreshes();
            features.locksAndAtomics();
            features.filters();
            return new Result(Rounds.measureAfterAFullWarmUp(plan, features.trials));
        }
    }

    private void reads() {
        var strong = caches.build(seawall, Caches.STRONG);
        var json = caches.build(seawall, Caches.JSON);
        for (int size : List.of(1, 200)) {
            String value = count(size, "product");
            hit("Local hit, " + value, plain, annotated::plain, size);
            hit("STRONG hit, " + value, strong, annotated::strong, size);
            hit("Redis hit, " + value, remote, annotated::remote, size);
            hit("Redis hit as JSON, " + value, json, annotated::json, size);
            miss("Miss, " + value, plain, annotated::plain, size);
            miss("Miss as JSON, " + value, json, annotated::json, size);
        }
    }

    private void bulkReads() {
        for (int size : List.of(10, 500)) {
            List<Long> keys = rows.newKeys(size);
            String all = "`getAll` of " + size;
            add(all + ", local hits", 0, () -> plain.getAll(keys), () -> plain.getAllAsync(keys), null);
            add(all + ", Redis hits", 0, () -> remote.getAll(keys), () -> remote.getAllAsync(keys), null);
            add(
                    all + ", misses",
                    size,
                    () -> plain.getAll(rows.newKeys(size)),
                    () -> plain.getAllAsync(rows.newKeys(size)),
                    null);
        }
    }

    private void writes() {
        add(
                "Write",
                0,
                () -> plain.write(rows.newKey(1), () -> {}),
                () -> plain.writeAsync(rows.newKey(1), () -> completedFuture(true)),
                () -> annotated.evict(rows.newKey(1)));
        for (int size : List.of(1, 200)) {
            List<Product> value = Rows.products(size);
            scope(
                    "Put, " + count(size, "product"),
                    write -> {
                        long key = rows.newKey(size);
                        write.reserve(plain, key).put(plain, key, value);
                    },
                    () -> annotated.put(rows.newKey(size), value));
        }
        for (int size : List.of(10, 500)) {
            scope("Write scope, " + size + " keys in one call", write -> write.addAll(plain, rows.newKeys(size)), null);
            scope(
                    "Write scope, " + size + " keys one by one",
                    write -> rows.newKeys(size).forEach(key -> write.add(plain, key)),
                    null);
            add(
                    "`invalidateAll` of " + size,
                    0,
                    () -> plain.invalidateAll(rows.newKeys(size)),
                    () -> plain.invalidateAllAsync(rows.newKeys(size)),
                    null);
        }
        var cleared = caches.build(seawall, Caches.CLEARED);
        long key = rows.newKey(1);
        add("Clear", 0, cleared::clear, cleared::clearAsync, annotated::clear);
        add(
                "Clear, then a miss",
                1,
                () -> {
                    cleared.clear();
                    cleared.get(key);
                },
                () -> cleared.clearAsync().thenCompose(done -> cleared.getAsync(key)),
                () -> {
                    annotated.clear();
                    annotated.cleared(key);
                });
    }

    private void tags() {
        var tagged = caches.build(seawall, Caches.TAGGED);
        add(
                "`invalidateTag`",
                0,
                () -> seawall.invalidateTag("written"),
                () -> seawall.invalidateTagAsync("written"),
                null);
        for (int size : List.of(1, 20)) {
            String tags = count(size, "tag");
            hit("Local hit, " + tags, tagged, annotated::tagged, size);
            miss("Miss, " + tags, tagged, annotated::tagged, size);
            List<String> written = names("written", size);
            scope("Write scope, " + tags, write -> written.forEach(write::addTag), null);
        }
    }

    private void keys() {
        hit("Absent key, again", plain, annotated::plain, 0);
        miss("Absent key, new", plain, annotated::plain, 0);
        var composite = seawall.cache("core-composite", new TypeToken<List<Long>>() {}, Caches.PRODUCTS)
                .build(parts -> rows.loadOne());
        for (int size : List.of(3, 100)) {
            List<Long> held = rows.newKeys(size);
            // A caller builds its key anew for each call.
            compositeKey("Local hit, key of " + size + " parts", 0, composite, () -> new ArrayList<>(held));
            compositeKey("Miss, key of " + size + " parts", 1, composite, () -> rows.newKeys(size));
        }
    }

    private void compositeKey(String row, int loads, SeawallCache<List<Long>, ?> cache, Supplier<List<Long>> key) {
        add(
                row,
                loads,
                () -> cache.get(key.get()),
                () -> cache.getAsync(key.get()),
                () -> annotated.composite(key.get()));
    }

    private void refreshes() {
        var cache = caches.build(seawall, Caches.REFRESHED);
        for (int size : List.of(1, 200)) {
            add(
                    "Reads that refresh " + count(size, "key"),
                    Map.of(
                            Metric.BLOCKING, refresh(size, cache::get),
                            Metric.ASYNCHRONOUS, refresh(size, key -> Wait.on(cache.getAsync(key))),
                            Metric.ANNOTATED, refresh(size, annotated::refreshed)));
        }
    }

    /** A refresh that finds no room is dropped, and so the keys are read again until each has had one. */
    private Call refresh(int size, LongConsumer read) {
        List<Long> keys = rows.newKeys(size);
        return new Call(
                () -> {
                    long wanted = rows.reloads() + size;
                    Wait.until("the keys were reloaded", Duration.ofNanos(50_000), () -> {
                        keys.forEach(read::accept);
                        return rows.reloads() >= wanted;
                    });
                },
                0,
                Caches.REFRESH_AGE);
    }

    private void locksAndAtomics() {
        for (int size : List.of(1, 20)) {
            List<String> names = names("lock", size);
            SeawallLock lock = seawall.locks(names);
            add(
                    "Lock and unlock, " + count(size, "name"),
                    0,
                    () -> lock.run(LOCK_TIMEOUT, held -> {}),
                    () -> lock.callAsync(LOCK_TIMEOUT, held -> completedFuture(true)),
                    () -> annotated.locked(names));
        }
        AtomicValue.Counter counter = seawall.counter("counter");
        add("Counter, `add`", 0, () -> counter.add(1), null, null);
        for (int size : List.of(1, 200)) {
            List<Product> value = Rows.products(size);
            AtomicValue<List<Product>> atomic = seawall.atomic("atomic" + size, Caches.PRODUCTS);
            String of = "Atomic value of " + count(size, "product");
            add(of + ", `set`", 0, () -> atomic.set(value), null, null);
            add(of + ", `get`", 0, atomic::get, null, null);
            add(of + ", `update`", 0, () -> atomic.update(value, Features::changed), null, null);
        }
    }

    private static List<Product> changed(List<Product> products) {
        List<Product> next = new ArrayList<>(products);
        next.set(0, Product.of(0, products.get(0).version() + 1));
        return next;
    }

    private void filters() {
        filter(Caches.SMALL_FILTER, annotated::behindSmallFilter);
        filter(Caches.LARGE_FILTER, annotated::behindLargeFilter);
        Wait.until(
                "the key filters are built",
                () -> seawall.cacheStats().values().stream()
                        .allMatch(cache -> !cache.hasKeyFilter() || cache.keyFilterInUse()));
    }

    private void filter(String name, LongConsumer method) {
        var cache = caches.build(seawall, name);
        String filter = "filter of " + Spread.format(caches.filterSize(name)) + " keys";
        read("Absent key, " + filter, Call.FEW_LOADS, cache, method, () -> rows.newKey(0));
        add(
                "Write, " + filter,
                0,
                () -> cache.write(-1L, () -> {}),
                () -> cache.writeAsync(-1L, () -> completedFuture(true)),
                null);
    }

    private void hit(String row, SeawallCache<Long, ?> cache, LongConsumer method, int size) {
        long key = rows.newKey(size);
        read(row, 0, cache, method, () -> key);
    }

    private void miss(String row, SeawallCache<Long, ?> cache, LongConsumer method, int size) {
        read(row, 1, cache, method, () -> rows.newKey(size));
    }

    private void read(String row, int loads, SeawallCache<Long, ?> cache, LongConsumer method, LongSupplier key) {
        add(
                row,
                loads,
                () -> cache.get(key.getAsLong()),
                () -> cache.getAsync(key.getAsLong()),
                () -> method.accept(key.getAsLong()));
    }

    private void scope(String row, Consumer<WriteScope> work, @Nullable Runnable method) {
        add(
                row,
                0,
                () -> {
                    try (WriteScope write = seawall.beginWrite()) {
                        work.accept(write);
                    }
                },
                () -> {
                    WriteScope write = seawall.beginAsyncWrite();
                    work.accept(write);
                    return write.marked().thenCompose(marked -> write.closeAsync());
                },
                method);
    }

    private void add(
            String row,
            int loads,
            Runnable blocking,
            @Nullable Supplier<Future<?>> asynchronous,
            @Nullable Runnable method) {
        Map<Metric, Call> calls = new EnumMap<>(Map.of(Metric.BLOCKING, new Call(blocking, loads)));
        if (asynchronous != null) {
            calls.put(Metric.ASYNCHRONOUS, new Call(() -> Wait.on(asynchronous.get()), loads));
        }
        if (method != null) {
            calls.put(Metric.ANNOTATED, new Call(method, loads));
        }
        add(row, calls);
    }

    private void add(String row, Map<Metric, Call> calls) {
        Duration turn = plan.round().dividedBy(TURNS_A_ROUND);
        trials.put(row, () -> {
            Map<Metric, Double> micros = new EnumMap<>(Metric.class);
            calls.forEach(
                    (way, call) -> micros.put(way, call.microsEach(turn, rows, () -> SeawallNode.drain(seawall))));
            return micros;
        });
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(index -> prefix + index).toList();
    }

    private static String count(int number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }
}
