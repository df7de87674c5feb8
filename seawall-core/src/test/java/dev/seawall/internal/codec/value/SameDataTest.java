package dev.seawall.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

class SameDataTest {
    /** Equal by its id, as entities often are. */
    static final class Entity {
        long id;
        String name;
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

    private final ValueFormat<Entity> contents = Formats.of(Entity.class);

    @Test
    void theOrderOfASetDoesNotCountEvenWithCyclesAndNoEquals() {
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

        assertThat(DeepEquals.holdSameData(one, other)).isTrue();
        assertThat(DeepEquals.holdSameData(List.of(1, 2), new ArrayDeque<>(List.of(1, 2))))
                .isTrue();
        assertThat(DeepEquals.holdSameData(List.of(1, 2), List.of(2, 1))).isFalse();
        assertThat(DeepEquals.holdSameData(Map.of(1, 2, 3, 4), Map.of(1, 4, 3, 2)))
                .isFalse();
        assertThat(DeepEquals.holdSameData(Thread.State.NEW, Thread.State.BLOCKED))
                .isFalse();
    }

    @Test
    void closedObjectsWithNoEqualsProveNoDifference() {
        Pattern one = Pattern.compile("same");
        Pattern other = Pattern.compile("same");

        assertThatThrownBy(() -> DeepEquals.holdSameData(List.of(one, 1), List.of(other, 1)))
                .hasMessageContaining("compareWith");
        assertThat(DeepEquals.holdSameData(List.of(one, 1), List.of(other, 2))).isFalse();
        assertThat(DeepEquals.holdSameData(Currency.getInstance("EUR"), Currency.getInstance("USD")))
                .isFalse();
    }

    @Test
    void aGraphWithEndlessPathsIsComparedOnceForEachPart() {
        assertThat(DeepEquals.holdSameData(dense(1), dense(1))).isTrue();
        assertThat(DeepEquals.holdSameData(dense(1), dense(2))).isFalse();
    }

    private static List<?> dense(int leaf) {
        return Stream.<List<?>>iterate(List.of(leaf), below -> List.of(below, below))
                .skip(60)
                .findFirst()
                .orElseThrow();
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
