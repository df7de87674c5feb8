package dev.seawall.chaos.node;

import static java.util.stream.Collectors.toSet;

import dev.seawall.OverloadedException;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Event.Shed;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thread's reads, in every form that the API has. */
final class Reader {
    private static final int CALLS_PER_BURST = 16;
    private static final int KEYS_PER_BATCH = 8;

    private final Caches caches;
    private final NodeRecorder history;
    private final Random random;
    private final List<Read> unrecorded = new ArrayList<>();

    Reader(Caches caches, NodeRecorder history, Random random) {
        this.caches = caches;
        this.history = history;
        this.random = random;
    }

    void burst() {
        for (int i = 0; i < CALLS_PER_BURST; i++) {
            TestCache testCache = Caches.anyCache(random);
            int key = Caches.anyKey(testCache, random);
            SeawallCache<Integer, Row> cache = caches.of(key);
            switch (random.nextInt(16)) {
                case 0 -> readMany(testCache, cache::getAll);
                case 1 -> readMany(testCache, keys -> NodeRecorder.await(cache.getAllAsync(keys)));
                case 2, 3 -> readOne(key, () -> NodeRecorder.await(cache.getAsync(key)));
                case 4 -> readIfPresent(key);
                default -> readOne(key, () -> cache.get(key));
            }
        }
        flush();
    }

    void read(int key) {
        readOne(key, () -> caches.of(key).get(key));
        flush();
    }

    private void readOne(int key, Supplier<@Nullable Row> call) {
        attempt(start -> note(key, call.get(), start, history.now()));
    }

    private void readMany(TestCache testCache, Function<Set<Integer>, Map<Integer, Row>> call) {
        Set<Integer> keys = Stream.generate(() -> Caches.anyKey(testCache, random))
                .limit(KEYS_PER_BATCH)
                .collect(toSet());
        attempt(start -> {
            Map<Integer, Row> rows = call.apply(keys);
            long end = history.now();
            keys.forEach(key -> note(key, rows.get(key), start, end));
        });
    }

    /** Here null says nothing about the row. */
    private void readIfPresent(int key) {
        attempt(start -> {
            Row row = caches.of(key).getIfPresent(key);
            if (row != null) {
                note(key, row, start, history.now());
            }
        });
    }

    private void attempt(LongConsumer call) {
        long start = history.now();
        try {
            call.accept(start);
        } catch (OverloadedException e) {
            history.record(new Shed(history.node, start, history.now()));
        } catch (RuntimeException e) {
            history.unexpected(e);
        }
    }

    private void note(int key, @Nullable Row row, long start, long end) {
        unrecorded.add(new Read(history.node, key, row == null ? Read.NO_ROW : row.load(), start, end));
    }

    private void flush() {
        history.record(unrecorded);
        unrecorded.clear();
    }
}
