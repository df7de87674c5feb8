package dev.seawall.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.internal.value.ValueFormat;
import dev.seawall.internal.value.ValueSettings;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LikenessTest {
    /** Equal by its id, as entities often are. */
    static final class Entity {
        long id;
        String name;
        transient long touchedAt = System.nanoTime();
        Set<Part> parts = new LinkedHashSet<>();

        @Override
        public boolean equals(Object other) {
            return other instanceof Entity entity && entity.id == id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    /** With no equals. */
    static final class Part {
        Entity owner;
        int[] sizes;
    }

    private final Contents<Entity> contents =
            new Contents<>(ValueFormat.of(Entity.class, null, ValueSettings.defaults()), false);

    @Test
    void theOrderOfASetAndTransientFieldsDoNotCountEvenWithCyclesAndNoEquals() {
        assertThat(contents.holdSameData(entity("a", 1, 2, 3), entity("a", 3, 1, 2)))
                .isTrue();
    }

    @Test
    void anyStoredFieldCountsWhateverEqualsSays() {
        assertThat(contents.holdSameData(entity("a", 1), entity("b", 1))).isFalse();
        assertThat(contents.holdSameData(entity("a", 1), entity(null, 1))).isFalse();
        assertThat(contents.holdSameData(entity("a", 1, 1, 2), entity("a", 1, 2, 2)))
                .isFalse();
    }

    @Test
    void containersAreComparedByWhatTheyHold() {
        Map<String, Object> one = new LinkedHashMap<>();
        one.put("bytes", new byte[] {1});
        one.put("count", Optional.of(new AtomicLong(1)));
        one.put("none", null);
        Map<String, Object> other = new TreeMap<>(Comparator.reverseOrder());
        other.put("bytes", new byte[] {1});
        other.put("count", Optional.of(new AtomicLong(1)));
        other.put("none", null);

        assertThat(Likeness.holds(one, other)).isTrue();
        assertThat(Likeness.holds(List.of(1, 2), new ArrayDeque<>(List.of(1, 2))))
                .isTrue();
        assertThat(Likeness.holds(List.of(1, 2), List.of(2, 1))).isFalse();
        assertThat(Likeness.holds(Map.of(1, 2, 3, 4), Map.of(1, 4, 3, 2))).isFalse();
        assertThat(Likeness.holds(Thread.State.NEW, Thread.State.BLOCKED)).isFalse();
    }

    @Test
    void closedObjectsWithNoEqualsProveNoDifference() {
        Pattern one = Pattern.compile("same");
        Pattern other = Pattern.compile("same");

        assertThatThrownBy(() -> Likeness.holds(List.of(one, 1), List.of(other, 1)))
                .hasMessageContaining("compareWith");
        assertThat(Likeness.holds(List.of(one, 1), List.of(other, 2))).isFalse();
        assertThat(Likeness.holds(Currency.getInstance("EUR"), Currency.getInstance("USD")))
                .isFalse();
    }

    @Test
    void aGraphWithEndlessPathsIsGivenUp() {
        List<?> dense = Stream.<List<?>>iterate(List.of(), below -> List.of(below, below))
                .skip(60)
                .findFirst()
                .orElseThrow();

        assertThatThrownBy(() -> Likeness.holds(dense, dense)).hasMessageContaining("compareWith");
    }

    private static Entity entity(String name, int... sizes) {
        Entity entity = new Entity();
        entity.name = name;
        for (int size : sizes) {
            Part part = new Part();
            part.owner = entity;
            part.sizes = new int[] {size};
            entity.parts.add(part);
        }
        return entity;
    }
}
