package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.load;
import static dev.seawall.internal.codec.value.Formats.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.io.Output;
import com.sun.management.ThreadMXBean;
import dev.seawall.Codec;
import dev.seawall.TypeToken;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.Samples.Order;
import dev.seawall.internal.value.Samples.Person;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever Redis holds, reading it gives a value of the declared type or a miss, and takes little memory. */
class DamagedBytesTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long MODEST_BYTES = 6 << 20;

    private final ValueFormat<Object> anything = Formats.of(Object.class);

    /** Returns null for a miss. */
    private static <V> V loadModestly(ValueFormat<V> format, byte[] stored) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        V value;
        try {
            value = load(format, stored);
        } catch (UndecodableValueException e) {
            value = null;
        }
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
                .as(() -> HexFormat.of().formatHex(stored))
                .isLessThan(MODEST_BYTES);
        return value;
    }

    static byte[] damage(byte[] original, Random random) {
        byte[] bytes = Arrays.copyOf(original, original.length + (random.nextInt(8) == 0 ? random.nextInt(8) : 0));
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            int at = random.nextInt(bytes.length);
            switch (random.nextInt(4)) {
                case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
                case 1 -> bytes[at] = (byte) random.nextInt(Tags.FIRST_MEMBER + 3);
                case 2 -> bytes[at] = (byte) random.nextInt();
                default -> Arrays.fill(bytes, at, Math.min(bytes.length, at + 1 + random.nextInt(4)), (byte) -1);
            }
        }
        return bytes;
    }

    /** Returns the values that damaged copies decode to, which must be some and not all. */
    private static <V> List<V> fuzz(ValueFormat<V> format, V value) {
        int rounds = 10_000;
        byte[] stored = store(format, value);
        load(format, stored);
        Random random = new Random(20240501);
        List<V> survivors = Stream.generate(() -> damage(stored, random))
                .limit(rounds)
                .map(bytes -> loadModestly(format, bytes))
                .filter(Objects::nonNull)
                .toList();
        assertThat(survivors.size()).isBetween(1, rounds - 1);
        return survivors;
    }

    @Test
    void aDamagedRecordNeverHoldsAPartOfAnotherType() {
        for (Order order : fuzz(Formats.of(Order.class), Samples.order())) {
            List<?> lines = Objects.requireNonNullElse(order.lines(), List.of());
            assertThat(lines).allMatch(line -> line == null || line instanceof Line);
        }
    }

    @Test
    void damagedScalars() {
        fuzz(anything, Samples.scalars());
    }

    @Test
    void damagedContainers() {
        fuzz(anything, Samples.containers());
    }

    @Test
    void damagedCyclesAndClassNames() {
        fuzz(
                Formats.allowing(Object.class, Person.class, Order.class),
                List.of(Samples.friends(), Samples.order(), new String[] {"a"}));
    }

    @Test
    void damagedCompressedBytes() {
        fuzz(
                anything,
                IntStream.range(0, 200)
                        .mapToObj(i -> "product number " + i % 20)
                        .toList());
    }

    @Test
    void damagedJson() {
        TypeToken<Map<String, List<Line>>> type = new TypeToken<>() {};
        fuzz(
                ValueFormat.of(type.type(), Codec.json(type), ValueSettings.defaults()),
                Map.of("lines", Samples.order().lines()));
    }

    @Test
    void everyCutOrExtendedEntryIsAMiss() {
        ValueFormat<Order> format = Formats.of(Order.class);
        byte[] stored = store(format, Samples.order());
        assertThat(IntStream.range(0, stored.length + 3)
                        .filter(length -> loadModestly(format, Arrays.copyOf(stored, length)) != null))
                .containsExactly(stored.length);
    }

    @ParameterizedTest
    @ValueSource(ints = {100_000_000, Integer.MAX_VALUE, -1})
    void noTagCanClaimMoreThanTheEntryHolds(int claimed) {
        for (int tag = 0; tag < Tags.FIRST_MEMBER; tag++) {
            for (int form = 0; form < 3; form++) {
                Output output = new Output(32);
                output.writeVarInt(tag, true);
                // A length comes first, after a byte such as a sorted set's order, or with a string's flag.
                output.writeBytes(new byte[form % 2]);
                if (form == 2) {
                    output.writeVarIntFlag(true, claimed, true);
                } else {
                    output.writeVarInt(claimed, true);
                }
                output.writeBytes(new byte[20]);
                assertThat(loadModestly(anything, anything.pack(output.toBytes())))
                        .as("tag %d", tag)
                        .isNull();
            }
        }
    }

    @Test
    void nestedListsCannotEachClaimTheWholeEntry() {
        Output output = new Output(100_000);
        for (int i = 0; i < 400; i++) {
            output.writeVarInt(Container.ARRAY_LIST.tag(), true);
            output.writeVarInt(90_000, true);
        }
        assertThat(loadModestly(anything, anything.pack(output.getBuffer()))).isNull();
    }

    @Test
    void deeplyNestedBytesAreAMiss() {
        byte[] bytes = new byte[100_000];
        Arrays.fill(bytes, (byte) Container.OPTIONAL.tag());
        assertThatThrownBy(() -> anything.decode(bytes))
                .isInstanceOf(UndecodableValueException.class)
                .hasMessageContaining("too deeply");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, 8 << 20, -1, 0, 100, 6000})
    void aCompressedEntryThatLiesAboutItsSizeIsAMiss(int claimed) {
        byte[] stored = store(anything, new byte[5000]);
        ByteBuffer.wrap(stored).putInt(1, claimed);
        assertThat(loadModestly(anything, stored)).isNull();
    }

    @Test
    void anHonestEntryOverTheLimitIsNotInflated() {
        byte[] stored = store(ValueFormat.of(Object.class, null, Formats.limitedTo(32 << 20)), new byte[16 << 20]);
        assertThat(loadModestly(anything, stored)).isNull();
    }

    record Positive(int number) {
        Positive {
            if (number <= 0) {
                throw new IllegalArgumentException("secret " + number);
            }
        }
    }

    @Test
    void aRecordsOwnChecksHoldAndItsMessageStaysOutOfTheLog() {
        assertThatThrownBy(() -> Formats.of(Positive.class).decode(new byte[] {Tags.FIRST_MEMBER, 0}))
                .isInstanceOf(UndecodableValueException.class)
                .hasNoCause()
                .hasMessageNotContaining("secret");
    }
}
