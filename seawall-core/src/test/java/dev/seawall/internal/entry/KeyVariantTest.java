package dev.seawall.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.KeyVariant;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys that are named by a text, and told apart by their fields. */
class KeyVariantTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    static final class Query {
        final Object filter;

        Query(Object filter) {
            this.filter = filter;
        }
    }

    static final class Entity {
        Long id;
        LocalDate born;

        @Override
        public boolean equals(Object other) {
            return other instanceof Entity entity && Objects.equals(id, entity.id);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(id);
        }
    }

    record Sku(String shop, List<Long> ids) {}

    private static KeyVariant query(Object filter) {
        return KeyVariant.of("query", new Query(filter));
    }

    private SeawallCache<Object, String> cacheOn(Seawall node) {
        SeawallCache<Object, String> cache =
                node.cache("rows", Object.class, String.class).build();
        Fleet.awaitRedis(node);
        return cache;
    }

    private SeawallCache<Object, String> cache() {
        return cacheOn(fleet.node(TwoNodes.patient(fleet.builder())));
    }

    @Test
    void whetherAKeyNeedsOneDoesNotDependOnTheFieldsThatHappenToBeNull() {
        assertThat(KeyVariant.isNeededFor(new Entity())).isTrue();
        assertThat(KeyVariant.isNeededFor(List.of(1, new Query(1)))).isTrue();
        assertThat(KeyVariant.isNeededFor(new Sku(null, List.of(1L)))).isFalse();
    }

    @Test
    void anyReadableDifferenceChangesTheDigest() {
        List<Supplier<Object>> filters = List.of(
                () -> null,
                () -> "1",
                () -> 1,
                () -> List.of(1, 2),
                () -> List.of(List.of(1), 2),
                () -> Map.of(1, 2),
                () -> new int[] {1, 3},
                () -> new Query(new Query(1)),
                () -> new Query(new Query(2)),
                () -> Pattern.compile("a"),
                () -> Pattern.compile("b"),
                () -> "\uD800",
                () -> "?");
        assertThat(filters).map(filter -> query(filter.get()).digest()).doesNotHaveDuplicates();
        assertThat(filters).allMatch(filter -> query(filter.get()).equals(query(filter.get())));
    }

    @Test
    void theOrderOfASetCountsOnlyIfTheSetHasOne() {
        Set<Integer> roomy = new HashSet<>(64);
        roomy.addAll(List.of(1, 16));
        Set<Integer> tight = new HashSet<>(List.of(1, 16));
        assertThat(List.copyOf(roomy)).isNotEqualTo(List.copyOf(tight));

        assertThat(query(roomy)).isEqualTo(query(tight));
        assertThat(query(new LinkedHashSet<>(roomy))).isNotEqualTo(query(new LinkedHashSet<>(tight)));
    }

    @Test
    void variantsHaveTheirOwnValuesAndAbsences() {
        SeawallCache<Object, String> here = cache();
        here.get(query(1), key -> "one");
        here.get(query(2), key -> null);

        SeawallCache<Object, String> there = cache();
        assertThat(there.get(query(1), key -> "reloaded")).isEqualTo("one");
        assertThat(there.get(query(2), key -> "reloaded")).isNull();
        assertThat(there.get("query", key -> "text")).isEqualTo("text");
    }

    @Test
    void variantsWhoseShapesCollideStillDoNotShare() {
        Map<Integer, KeyVariant> byShape = new HashMap<>();
        KeyVariant one = null;
        KeyVariant other = null;
        for (int i = 0; other == null; i++) {
            one = query(i);
            other = byShape.put(one.digest().hashCode(), one);
        }
        cache().get(one, key -> "one");
        assertThat(cache().get(other, key -> "other")).isEqualTo("other");
    }

    @Test
    void aWriteOfOneVariantIsSeenAtOnceByAllEvenIfRedisNeverHearsOfIt() {
        FaultProxy link = fleet.link();
        SeawallCache<Object, String> cache = fleet.node(link)
                .cache("rows", Object.class, String.class)
                .maxStaleness(Duration.ofSeconds(30))
                .build();
        cache.get(query(1), key -> "old");
        assertThat(cache.get(query(1), key -> "reloaded")).isEqualTo("old");

        link.cut();
        cache.invalidate(query(2));
        assertThat(cache.get(query(1), key -> "new")).isEqualTo("new");
        link.restore();
    }

    @Test
    void aWriteSeesItsOwnChangeThroughEveryVariant() {
        SeawallCache<Object, String> cache = cache();
        cache.get(query(1), key -> "old");
        cache.write(
                "query",
                () -> assertThat(cache.get(query(1), key -> "uncommitted")).isEqualTo("uncommitted"));
        assertThat(cache.get(query(1), key -> "new")).isEqualTo("new");
    }
}
