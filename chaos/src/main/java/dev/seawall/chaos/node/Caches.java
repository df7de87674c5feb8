package dev.seawall.chaos.node;

import static java.util.Objects.requireNonNull;

import dev.seawall.BulkLoader;
import dev.seawall.Consistency;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.TestCache;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** A node's caches, and the keys that its callers pick. */
final class Caches {
    private static final int HOT_KEYS = 4;
    private static final double AUDITS_PER_SECOND = 4;
    private static final List<TestCache> ALL = List.of(TestCache.values());
    private static final List<TestCache> TAGGED =
            ALL.stream().filter(TestCache::isTagged).toList();

    private static final List<TestCache> UNTRACKED =
            ALL.stream().filter(testCache -> !testCache.isTracked()).toList();

    private final Map<TestCache, SeawallCache<Integer, Row>> caches = new EnumMap<>(TestCache.class);

    Caches(Seawall seawall, Database database) {
        for (TestCache testCache : ALL) {
            BulkLoader<Integer, Row> loader = keys -> {
                Map<Integer, Row> rows = database.load(keys);
                if (testCache.hasValueTags()) {
                    keys.forEach(key -> seawall.currentLoad().addTags(key, TestCache.tagsOf(key)));
                }
                return rows;
            };
            SeawallCache.Builder<Integer, Row> builder = seawall.cache(testCache.name(), Integer.class, Row.class)
                    .consistency(testCache.isStrong() ? Consistency.STRONG : Consistency.BOUNDED)
                    .maxStaleness(Duration.of(testCache.window(), ChronoUnit.MICROS))
                    .ttl(Duration.of(testCache.ttl(), ChronoUnit.MICROS))
                    .ttlJitter(0)
                    .audit(AUDITS_PER_SECOND)
                    .compareWith((cached, loaded) ->
                            cached.version() == loaded.version() && cached.origin() == loaded.origin())
                    .refreshContext(database::asAudit)
                    .bulkLoader(loader);
            if (testCache.isFiltered()) {
                builder.keyFilter(filterOf(testCache, database));
            }
            if (testCache.isTagged() && !testCache.hasValueTags()) {
                builder.tags(TestCache::tagsOf);
            }
            if (testCache.isTracked()) {
                builder.trackSql().singleThreadedLoads();
            }
            caches.put(testCache, builder.build(key -> loader.load(Set.of(key)).get(key)));
        }
    }

    /** One of each kind. The Bloom filter starts too small, and has to grow. */
    private static KeyFilter<Integer> filterOf(TestCache testCache, Database database) {
        return testCache.isStrong()
                ? KeyFilter.bitmap(testCache.key(testCache.size() - 1), () -> database.scan(testCache))
                : KeyFilter.bloom(testCache.size() / 8, 0.01, () -> database.scan(testCache));
    }

    SeawallCache<Integer, Row> of(int key) {
        return requireNonNull(caches.get(TestCache.of(key)));
    }

    /** Makes no write of the run the first of its cache in a day, so that the limit on those excuses nothing. */
    void putInUseForWrites(Seawall seawall) {
        Stream.concat(
                        caches.values().stream().map(SeawallCache::clearAsync),
                        Stream.of(seawall.invalidateTagAsync("unused")))
                .toList()
                // A STRONG write fails if Redis is slow to start, and is on record all the same.
                .forEach(write -> write.exceptionally(unconfirmed -> null).join());
    }

    static TestCache anyCache(Random random) {
        return random.nextInt(6) == 0 ? anyTrackedCache(random) : anyUntrackedCache(random);
    }

    static TestCache anyTrackedCache(Random random) {
        return random.nextBoolean() ? TestCache.STRONG_TRACKED : TestCache.BOUNDED_TRACKED;
    }

    static TestCache anyUntrackedCache(Random random) {
        boolean strong = random.nextBoolean();
        return switch (random.nextInt(10)) {
            case 0 -> UNTRACKED.get(random.nextInt(UNTRACKED.size()));
            case 1, 2 -> strong ? TestCache.STRONG_FILTERED : TestCache.BOUNDED_FILTERED;
            case 3, 4 -> anyTaggedCache(random);
            default -> strong ? TestCache.STRONG : TestCache.BOUNDED;
        };
    }

    static TestCache anyTaggedCache(Random random) {
        return TAGGED.get(random.nextInt(TAGGED.size()));
    }

    /** Races happen on hot keys. A lost write shows on a cold one, which no other write soon repairs. */
    static int anyKey(TestCache testCache, Random random) {
        return random.nextInt(5) < 2 ? testCache.key(random.nextInt(HOT_KEYS)) : coldKey(testCache, random);
    }

    static int coldKey(TestCache testCache, Random random) {
        return testCache.key(random.nextInt(HOT_KEYS, testCache.size()));
    }
}
