package dev.seawall.internal.codec.value;

import static dev.seawall.internal.value.SerializedPartsTest.page;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.io.Output;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.support.SmallJvm;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Forged bytes, read in a JVM that ends at the first lack of memory. */
class SmallHeapTest {
    private static final int ROUNDS = 15_000;

    record Report(
            List<Line> page,
            Map<String, List<Line>> groups,
            Set<Line> unique,
            AtomicReference<Line> best,
            AtomicIntegerArray counts,
            Calendar day,
            List<Line> twice) {}

    @Test
    void forgedBytesAreAMissOrAWellTypedValue() throws Exception {
        SmallJvm.run(24, SmallHeapTest.class);
    }

    public static void main(String[] arguments) {
        readDamaged();
        readInflating(Container.IDENTITY_MAP.tag(), 0);
        readInflating(Container.ARRAY_LIST.tag(), 0);
        readInflating(Scalar.tagOf(Long.class), 127);
    }

    /** A list of half a million empty maps, or the like, which takes two bytes each. */
    private static void readInflating(int tag, int content) {
        int count = 500_000;
        Output output = new Output(2 * count + 8);
        output.writeVarInt(Container.ARRAY_LIST.tag(), true);
        output.writeVarInt(count, true);
        for (int i = 0; i < count; i++) {
            output.writeByte(tag);
            output.writeByte(content);
        }
        assertThatThrownBy(() -> Formats.of(Object.class).decode(output.toBytes()))
                .hasMessageContaining("heap");
    }

    private static void readDamaged() {
        Line line = new Line("a", 1);
        List<Line> lines = new ArrayList<>(List.of(line));
        ValueFormat<Report> format = Formats.of(Report.class);
        byte[] plain = format.encode(new Report(
                page(),
                Collections.synchronizedMap(new HashMap<>(Map.of("x", List.of(line), "y", Arrays.asList(line, null)))),
                Collections.synchronizedSet(new HashSet<>(lines)),
                new AtomicReference<>(line),
                new AtomicIntegerArray(3),
                new Calendar.Builder()
                        .setTimeZone(TimeZone.getTimeZone("UTC"))
                        .setInstant(0)
                        .build(),
                Collections.unmodifiableList(lines)));
        Random random = new Random(20270102);
        int survivors = 0;
        for (int round = 0; round < ROUNDS; round++) {
            try {
                checkTypes(format.decode(resealed(DamagedBytesTest.damage(plain, random))));
                survivors++;
            } catch (UndecodableValueException miss) {
                // The other right answer.
            }
        }
        assertThat(survivors).isBetween(ROUNDS / 100, ROUNDS / 2);
    }

    /** Whoever can write to Redis can work out a checksum too. */
    private static byte[] resealed(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 5, bytes.length - 5);
        return ByteBuffer.wrap(bytes).putInt(1, (int) checksum.getValue()).array();
    }

    private static void checkTypes(Report report) {
        List<Object> lines = new ArrayList<>();
        Stream.of(report.page(), report.unique(), report.twice())
                .filter(Objects::nonNull)
                .forEach(lines::addAll);
        if (report.groups() != null) {
            report.groups().values().stream().filter(Objects::nonNull).forEach(lines::addAll);
        }
        if (report.best() != null) {
            lines.add(((AtomicReference<?>) report.best()).get());
        }
        assertThat(lines).allMatch(each -> each == null || each instanceof Line);
    }
}
