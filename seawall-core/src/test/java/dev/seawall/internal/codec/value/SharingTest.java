package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.TypeToken;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Card;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.Samples.Order;
import dev.seawall.internal.value.Samples.Person;
import dev.seawall.internal.value.Samples.Status;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SharingTest {
    private final ValueFormat<Object> anything = Formats.allowing(Object.class, Order.class);

    private static Order orderOf(List<Line> lines) {
        return new Order(1, Instant.EPOCH, null, Status.PAID, Optional.empty(), new Card("1"), lines);
    }

    static Stream<Object> immutable() {
        return Stream.of(
                "a",
                ZoneId.of("Asia/Tokyo"),
                Status.PAID,
                Samples.order(),
                Map.of("a", Set.of(1, 2)),
                Optional.of(List.of()));
    }

    @ParameterizedTest
    @MethodSource("immutable")
    void aDeeplyImmutableValueIsSharedBeforeAndAfterRedis(Object value) {
        assertThat(anything.shareable(value)).isTrue();
        assertThat(anything.shareable(roundTrip(anything, value))).isTrue();
    }

    @SuppressWarnings("JavaUtilDate")
    static Stream<Object> mutable() {
        return Stream.of(
                new byte[0],
                new Date(0),
                new Person("ann"),
                orderOf(new ArrayList<>()),
                List.of(new ArrayList<>()),
                Map.of("a", new int[0]),
                Optional.of(new Date(0)),
                Collections.unmodifiableList(new ArrayList<>()));
    }

    @ParameterizedTest
    @MethodSource("mutable")
    void aValueWithAnyMutablePartIsNotShared(Object value) {
        assertThat(anything.shareable(value)).isFalse();
    }

    @Test
    void aRecordTypeIsJudgedByEachValuesLists() {
        ValueFormat<Order> format = Formats.of(Order.class);
        assertThat(format.shareable(orderOf(List.of()))).isTrue();
        assertThat(format.shareable(orderOf(new ArrayList<>()))).isFalse();
    }

    @Test
    void aCallersChangeDoesNotReachTheNextCopy() {
        ValueFormat<List<byte[]>> format = Formats.of(new TypeToken<List<byte[]>>() {});
        byte[] plain = format.encode(new ArrayList<>(List.of(new byte[] {1})));
        List<byte[]> first = format.decode(plain);
        first.get(0)[0] = 2;
        first.add(new byte[0]);
        assertThat(format.decode(plain)).containsExactly(new byte[] {1});
    }
}
