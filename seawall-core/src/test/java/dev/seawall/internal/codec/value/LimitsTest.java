package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static dev.seawall.internal.codec.value.Formats.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.seawall.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LimitsTest {
    record Tree(Tree left, Tree right) {}

    private static Tree chain(int depth) {
        Tree tree = null;
        for (int i = 0; i < depth; i++) {
            tree = new Tree(tree, null);
        }
        return tree;
    }

    static Stream<Codec<Tree>> codecs() {
        return Stream.of(null, Codec.json(Tree.class));
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void aValueMayBe500LevelsDeepAndNoMore(Codec<Tree> codec) {
        ValueFormat<Tree> format = ValueFormat.of(Tree.class, codec, ValueSettings.defaults());
        // How much of a default stack 500 levels take depends on what the JIT has compiled.
        onStackOf(
                4 << 20,
                () -> assertThat(format.encode(roundTrip(format, chain(500)))).isEqualTo(format.encode(chain(500))));
        for (int depth : new int[] {501, 200_000}) {
            assertThatThrownBy(() -> format.encode(chain(depth)))
                    .isInstanceOf(UncacheableValueException.class)
                    .hasMessageContaining("500 levels");
        }
    }

    private static void onStackOf(int bytes, Runnable check) {
        CompletableFuture.runAsync(check, task -> new Thread(null, task, "deep", bytes).start())
                .join();
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void aSmallValueWithAnEndlessEncodingStopsAtTheLimit(Codec<Tree> codec) {
        Tree tree = null;
        for (int i = 0; i < 60; i++) {
            tree = new Tree(tree, tree);
        }
        Tree endless = tree;
        assertThatThrownBy(() -> ValueFormat.of(Tree.class, codec, Formats.limitedTo(100_000))
                        .encode(endless))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("maxValueBytes");
    }

    @Test
    void lookingForMutablePartsStopsAtTheLimitsToo() {
        Object wide = "leaf";
        for (int i = 0; i < 60; i++) {
            wide = List.of(wide, wide);
        }
        ValueFormat<Object> format = ValueFormat.of(Object.class, null, Formats.limitedTo(100_000));
        assertThat(format.shareable(wide)).isFalse();
        assertThat(format.shareable(chain(50_000))).isFalse();
    }

    @Test
    @SuppressWarnings("ModifyingCollectionWithItself")
    void aListThatContainsItselfStillDoes() {
        List<Object> list = new ArrayList<>();
        list.add(list);
        List<?> copy = (List<?>) roundTrip(Formats.of(Object.class), list);
        assertThat(copy.get(0) == copy).isTrue();
    }

    static final class Knot {
        final Set<Knot> knots = new HashSet<>();

        @Override
        public boolean equals(Object other) {
            return other instanceof Knot knot && knots.equals(knot.knots);
        }

        @Override
        public int hashCode() {
            return knots.hashCode();
        }
    }

    @Test
    void aCycleThroughHashCodeIsNotCached() {
        Knot knot = new Knot();
        knot.knots.add(knot);
        assertThatThrownBy(() -> Formats.of(Knot.class).encode(knot))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("cycle");
    }

    @Test
    void theSizeLimitIsExact() {
        int size = Formats.of(byte[].class).encode(new byte[5000]).length;
        assertThat(roundTrip(ValueFormat.of(byte[].class, null, Formats.limitedTo(size)), new byte[5000]))
                .hasSize(5000);
        assertThatThrownBy(() -> ValueFormat.of(byte[].class, null, Formats.limitedTo(size - 1))
                        .encode(new byte[5000]))
                .isInstanceOf(UncacheableValueException.class);
    }

    @Test
    void byDefaultAValueOver8MibIsNotCached() {
        ValueFormat<Object> format = Formats.of(Object.class);
        assertThat(List.of(new byte[8 << 20], "x".repeat(9 << 20), Collections.nCopies(Integer.MAX_VALUE, 1)))
                .allMatch(value -> catchThrowable(() -> format.encode(value)) instanceof UncacheableValueException);
    }

    @Test
    void onlyALargeValueThatShrinksIsCompressed() {
        ValueFormat<byte[]> format = Formats.of(byte[].class);
        byte[] noise = new byte[2000];
        new Random(1).nextBytes(noise);
        assertThat(format.pack(new byte[1024])).hasSize(1025);
        assertThat(format.pack(new byte[1025])).hasSizeLessThan(50);
        assertThat(format.pack(noise)).hasSize(2001);
    }

    @Test
    void theMostCompressibleValueIsNotTakenForABomb() {
        byte[] zeros = new byte[(8 << 20) - 8];
        assertThat(Arrays.equals(roundTrip(Formats.of(byte[].class), zeros), zeros))
                .isTrue();
    }

    @Test
    void aValueIsUnpackedFromTheMiddleOfAnEntry() {
        ValueFormat<String> format = Formats.of(String.class);
        for (String value : List.of("short", "long".repeat(1000))) {
            byte[] stored = store(format, value);
            byte[] entry = ByteBuffer.allocate(stored.length + 9).put(7, stored).array();
            assertThat(format.decode(format.unpack(entry, 7, stored.length))).isEqualTo(value);
        }
    }

    @Test
    void nonsensicalLimitsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Formats.limitedTo(0))
                .withMessageContaining("maxValueBytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Formats.limitedTo(Integer.MAX_VALUE))
                .withMessageContaining("511 MiB");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ValueSettings(1, -1, Set.of(), Set.of()))
                .withMessageContaining("compressAbove");
    }
}
