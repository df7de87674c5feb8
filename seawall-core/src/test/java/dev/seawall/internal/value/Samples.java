package dev.seawall.internal.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Values that several tests share. Their class names are in the golden bytes, so they must stay in this package. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnnecessaryStringBuilder", "IdentityHashMapUsage"})
public final class Samples {
    public enum Status {
        OPEN,
        PAID {
            @Override
            public String toString() {
                return "paid";
            }
        }
    }

    public sealed interface Payment {}

    public record Card(String last4) implements Payment {}

    public record Transfer(String iban, int days) implements Payment {}

    public record Line(String sku, int quantity) {}

    public record Order(
            long id,
            Instant placed,
            BigDecimal total,
            Status status,
            Optional<String> note,
            Payment payment,
            List<Line> lines) {}

    /** Equal by its name, as an entity is by its id. */
    public static final class Person {
        public final String name;
        public final Set<Person> friends = new HashSet<>();
        public Person boss;

        public Person(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Person person && name.equals(person.name);
        }

        @Override
        public int hashCode() {
            return name.hashCode();
        }
    }

    private Samples() {}

    public static Order order() {
        return new Order(
                42,
                Instant.parse("2024-05-01T10:15:30.123456789Z"),
                new BigDecimal("19.90"),
                Status.PAID,
                Optional.of("héllo"),
                new Transfer("DE89", 2),
                List.of(new Line("A-1", 3), new Line("B-2", -1)));
    }

    public static Person friends() {
        Person ann = new Person("ann");
        Person bob = new Person("bob");
        ann.friends.add(bob);
        bob.friends.add(ann);
        bob.boss = ann;
        return ann;
    }

    /** One of each class in {@code Scalar.ALL}, in that order. */
    public static List<Object> scalars() {
        LocalDateTime repeatedHour = LocalDateTime.of(2024, 10, 27, 2, 30);
        return List.of(
                "a\ud800é中😀",
                true,
                'é',
                (byte) -1,
                (short) 300,
                -70_000,
                Long.MIN_VALUE,
                1.5f,
                -0.0,
                BigInteger.TWO.pow(70),
                new BigDecimal("-1.500"),
                new UUID(1, 2),
                Currency.getInstance("EUR"),
                Locale.forLanguageTag("zh-Hant-TW"),
                URI.create("urn:shop:1"),
                Instant.ofEpochSecond(-1, 1),
                Duration.ofMillis(-1500),
                Period.of(1, -2, 3),
                LocalDate.of(-5, 2, 28),
                LocalTime.of(23, 59, 0, 1),
                repeatedHour,
                OffsetTime.of(1, 2, 3, 4, ZoneOffset.ofHours(-3)),
                repeatedHour.atOffset(ZoneOffset.ofTotalSeconds(3601)),
                repeatedHour.atZone(ZoneId.of("Europe/Berlin")).withLaterOffsetAtOverlap(),
                ZoneId.of("Asia/Shanghai"),
                ZoneOffset.ofHoursMinutes(5, 45),
                Year.of(2024),
                YearMonth.of(2024, 2),
                MonthDay.of(2, 29),
                OptionalInt.of(1),
                OptionalLong.empty(),
                OptionalDouble.of(2),
                new Date(-5),
                new java.sql.Date(86_400_000),
                new Time(1000),
                Timestamp.from(Instant.ofEpochSecond(-2, 123_456_789)),
                BitSet.valueOf(new long[] {5}),
                new StringBuilder("text"),
                new AtomicBoolean(true),
                new AtomicInteger(7),
                new AtomicLong(8),
                new boolean[] {true, false},
                new char[] {'a'},
                new byte[] {1, 2},
                new short[] {3},
                new int[] {-4},
                new long[] {5},
                new float[] {6},
                new double[] {7});
    }

    /** One of each {@code Container} that needs no declared element type, in that order. */
    public static List<Object> containers() {
        List<String> list = List.of("a");
        Map<String, Integer> map = Map.of("a", 1);
        Stack<String> stack = new Stack<>();
        stack.push("a");
        Properties properties = new Properties();
        properties.setProperty("a", "b");
        return List.of(
                Optional.of("a"),
                Map.entry("a", 1),
                new AbstractMap.SimpleEntry<>("a", 1),
                list,
                Set.of("a"),
                map,
                Collections.unmodifiableList(new ArrayList<>(list)),
                Collections.unmodifiableSortedSet(new TreeSet<>(list)),
                Collections.unmodifiableSet(new HashSet<>(list)),
                Collections.unmodifiableSortedMap(new TreeMap<>(map)),
                Collections.unmodifiableMap(new HashMap<>(map)),
                new ArrayList<>(list),
                new LinkedList<>(list),
                new Vector<>(list),
                stack,
                new CopyOnWriteArrayList<>(list),
                new ArrayDeque<>(list),
                new PriorityQueue<>(list),
                new ConcurrentLinkedQueue<>(list),
                new ConcurrentLinkedDeque<>(list),
                new HashSet<>(list),
                new LinkedHashSet<>(list),
                new TreeSet<>(list),
                new ConcurrentSkipListSet<>(list),
                new HashMap<>(map),
                new LinkedHashMap<>(map),
                new TreeMap<>(map),
                new ConcurrentSkipListMap<>(map),
                new ConcurrentHashMap<>(map),
                new IdentityHashMap<>(map),
                new Hashtable<>(map),
                properties);
    }
}
