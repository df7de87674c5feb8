package dev.seawall.chaos.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.seawall.Consistency;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Shelf;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A node's caches, and the keys that its callers pick. */
final class Caches {
    private static final int HOT_KEYS = 4;
    private static final double AUDITS_PER_SECOND = 4;
    private static final List<Shelf> SHELVES = List.of(Shelf.values());

    /** Never written, and not read by the workload: what becomes of them shows whether a fault cleared the caches. */
    private static final List<Integer> CANARIES = IntStream.range(0, 24).boxed().toList();

    private final Map<Shelf, SeawallCache<Integer, Row>> byShelf = new EnumMap<>(Shelf.class);
    private final SeawallCache<Integer, Integer> canaries;

    Caches(Seawall seawall, Database database) {
        for (Shelf shelf : SHELVES) {
            SeawallCache.Builder<Integer, Row> builder = seawall.cache(shelf.name(), Integer.class, Row.class)
                    .consistency(shelf.isStrong() ? Consistency.STRONG : Consistency.BOUNDED)
                    .maxStaleness(Duration.of(shelf.window(), ChronoUnit.MICROS))
                    .ttl(Duration.of(shelf.ttl(), ChronoUnit.MICROS))
                    .ttlJitter(0)
                    .audit(AUDITS_PER_SECOND)
                    .compareWith((cached, loaded) ->
                            cached.version() == loaded.version() && cached.origin() == loaded.origin())
                    .refreshContext(database::asAudit)
                    .bulkLoader(database::load);
            if (shelf.isFiltered()) {
                builder.keyFilter(filterOf(shelf, database));
            }
            if (shelf.isTagged()) {
                builder.tags(Shelf::tagsOf);
            }
            byShelf.put(shelf, builder.build(key -> database.load(Set.of(key)).get(key)));
        }
        canaries = seawall.cache("canaries", Integer.class, Integer.class)
                .ttl(Duration.ofDays(30))
                .maxLocalBytes(0)
                .build();
    }

    /** One of each kind. The Bloom filter starts too small, and has to grow. */
    private static KeyFilter<Integer> filterOf(Shelf shelf, Database database) {
        return shelf.isStrong()
                ? KeyFilter.bitmap(shelf.key(shelf.size() - 1), () -> database.scan(shelf))
                : KeyFilter.bloom(shelf.size() / 8, 0.01, () -> database.scan(shelf));
    }

    SeawallCache<Integer, Row> of(int key) {
        return requireNonNull(byShelf.get(Shelf.of(key)));
    }

    /** Returns whether all canaries were missing from Redis, and puts them back. */
    boolean refillCanaries() {
        AtomicInteger missing = new AtomicInteger();
        canaries.getAll(CANARIES, keys -> {
            missing.addAndGet(keys.size());
            return keys.stream().collect(toMap(key -> key, key -> key));
        });
        return missing.get() == CANARIES.size();
    }

    static Shelf anyShelf(Random random) {
        boolean strong = random.nextBoolean();
        return switch (random.nextInt(10)) {
            case 0 -> SHELVES.get(random.nextInt(SHELVES.size()));
            case 1, 2 -> strong ? Shelf.STRONG_FILTERED : Shelf.BOUNDED_FILTERED;
            case 3 -> strong ? Shelf.STRONG_TAGGED : Shelf.BOUNDED_TAGGED;
            default -> strong ? Shelf.STRONG : Shelf.BOUNDED;
        };
    }

    /** Races happen on hot keys. A lost write shows on a cold one, which no other write soon repairs. */
    static int anyKey(Shelf shelf, Random random) {
        return random.nextInt(5) < 2 ? shelf.key(random.nextInt(HOT_KEYS)) : coldKey(shelf, random);
    }

    static int coldKey(Shelf shelf, Random random) {
        return shelf.key(random.nextInt(HOT_KEYS, shelf.size()));
    }
}
