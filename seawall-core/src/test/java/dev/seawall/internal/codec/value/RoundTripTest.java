package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.TypeToken;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.Samples.Order;
import dev.seawall.internal.value.Samples.Person;
import dev.seawall.internal.value.Samples.Status;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RoundTripTest {
    private final ValueFormat<Object> anything = Formats.of(Object.class);

    @Test
    void aRecordComesBackEqualWithNoSetUp() {
        assertThat(roundTrip(Formats.of(Order.class), Samples.order())).isEqualTo(Samples.order());
    }

    @Test
    @SuppressWarnings("NullOptional")
    void nullFieldsStayNull() {
        Order empty = new Order(0, null, null, null, null, null, Arrays.asList(null, new Line(null, 0)));
        assertThat(roundTrip(Formats.of(Order.class), empty)).isEqualTo(empty);
    }

    @Test
    void everyScalarKeepsItsClassAndValue() {
        assertThat(Samples.scalars()).hasSameSizeAs(Scalar.ALL).allSatisfy(scalar -> {
            Object copy = roundTrip(anything, scalar);
            assertThat(copy).hasSameClassAs(scalar);
            // Some have no equals.
            assertThat(Arrays.deepToString(new Object[] {copy})).isEqualTo(Arrays.deepToString(new Object[] {scalar}));
        });
    }

    static Stream<Object> extremes() {
        return Stream.of(
                "",
                "a",
                "\0",
                "\0\177",
                "x".repeat(33),
                "é".repeat(70_000),
                Double.NaN,
                Float.MIN_VALUE,
                Instant.MIN,
                Instant.MAX,
                LocalDateTime.MIN,
                LocalDateTime.MAX,
                LocalTime.MIDNIGHT,
                LocalTime.NOON,
                OffsetDateTime.MIN,
                OffsetDateTime.MAX,
                LocalDateTime.MAX.atZone(ZoneOffset.MIN),
                LocalDateTime.MIN.atZone(ZoneId.of("Europe/Berlin")),
                Duration.ofSeconds(Long.MIN_VALUE),
                Year.of(Year.MIN_VALUE),
                new BigDecimal("0.00"),
                new BigDecimal("1E+400"),
                new BigDecimal("123456789012345678901234567890.5"),
                Locale.ROOT,
                new Locale("en_US"),
                new Locale("ja", "JP", "JP"),
                DayOfWeek.MONDAY,
                Month.MAY);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("extremes")
    void extremeValuesComeBackEqual(Object value) {
        assertThat(roundTrip(anything, value)).isEqualTo(value);
    }

    static class Base {
        private final long id;

        Base(long id) {
            this.id = id;
        }

        long baseId() {
            return id;
        }
    }

    @SuppressWarnings("HidingField")
    static final class Derived extends Base {
        private final String id;
        final int[][] grid = {{1}, {2, 3}};
        final Line[] lines = {new Line("a", 1), null};

        Derived(long number, String id) {
            super(number);
            this.id = id;
        }
    }

    @Test
    void aPlainClassNeedsNoDefaultConstructorOrSetters() {
        Derived copy = roundTrip(Formats.of(Derived.class), new Derived(7, "seven"));
        assertThat(copy.baseId()).isEqualTo(7);
        assertThat(copy.id).isEqualTo("seven");
        assertThat(copy.grid).isDeepEqualTo(new int[][] {{1}, {2, 3}});
        assertThat(copy.lines).containsExactly(new Line("a", 1), null);
    }

    static final class Bean {
        String name = "initial";
        transient List<String> scratch = new ArrayList<>();
    }

    @Test
    void aDefaultConstructorInitialisesOnlyTransientFields() {
        Bean bean = new Bean();
        bean.name = null;
        Bean copy = roundTrip(Formats.of(Bean.class), bean);
        assertThat(copy.name).isNull();
        assertThat(copy.scratch).isEmpty();
    }

    sealed interface Result<T, E> {}

    record Ok<T, E>(T value) implements Result<T, E> {}

    record Failed<E, T>(E error) implements Result<T, E> {}

    record Page<T>(List<? extends T> items, Map<String, Result<T, Status>> byName) {}

    @Test
    void typeArgumentsReachFieldsAndSealedMembers() {
        Line line = new Line("a", 1);
        Page<Line> page = new Page<>(List.of(line), Map.of("x", new Ok<>(line), "y", new Failed<>(Status.OPEN)));
        ValueFormat<Page<Line>> format = Formats.of(new TypeToken<Page<Line>>() {});
        byte[] plain = format.encode(page);
        assertThat(format.decode(plain)).isEqualTo(page);
        assertThat(new String(plain, UTF_8)).doesNotContain("dev.seawall");
    }

    static class Holder<T> {
        T[] items;
    }

    static final class Lines extends Holder<Line> {}

    @Test
    void anInheritedGenericArrayKeepsItsClass() {
        Lines lines = new Lines();
        lines.items = new Line[] {new Line("a", 1)};
        Line[] items = roundTrip(Formats.of(Lines.class), lines).items;
        assertThat(items).containsExactly(new Line("a", 1));
    }

    record Nest<T>(T value, Nest<List<T>> next) {}

    @Test
    void aTypeThatGrowsWithoutEndCanBeDeclared() {
        Nest<String> nest = new Nest<>("a", new Nest<>(List.of("b"), null));
        assertThat(roundTrip(Formats.of(new TypeToken<Nest<String>>() {}), nest))
                .isEqualTo(nest);
    }

    @Test
    void aPrimitiveClassStandsForItsWrapper() {
        assertThat(roundTrip(Formats.of(long.class), 5L)).isEqualTo(5L);
    }

    @Test
    void cyclesAndSharedObjectsAreRestored() {
        Person ann = roundTrip(Formats.of(Person.class), Samples.friends());
        Person bob = ann.friends.iterator().next();
        assertThat(bob.boss).isSameAs(ann);
        assertThat(bob.friends.contains(ann)).isTrue();
    }

    static final class Member {
        final Set<Member> club = new HashSet<>();
        Line id;

        @Override
        public boolean equals(Object other) {
            return other instanceof Member member && Objects.equals(id, member.id);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(id);
        }
    }

    @Test
    void aSetFindsAnElementThatWasHalfBuiltWhenItWasAdded() {
        Member member = new Member();
        member.id = new Line("a", 1);
        member.club.add(member);
        Member copy = roundTrip(Formats.of(Member.class), member);
        assertThat(copy.club.contains(copy)).isTrue();
    }

    @Test
    void manyThreadsCanBeTheFirstToUseAFormat() {
        ValueFormat<Object> format = Formats.allowing(Object.class, Order.class);
        assertThat(IntStream.range(0, 1000).parallel().mapToObj(i -> roundTrip(format, Samples.order())))
                .containsOnly(Samples.order());
    }
}
