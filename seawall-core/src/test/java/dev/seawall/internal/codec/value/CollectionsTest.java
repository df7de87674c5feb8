package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.TypeToken;
import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.Samples.Status;
import java.lang.reflect.Modifier;
import java.time.Month;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CollectionsTest {
    private final ValueFormat<Object> anything = Formats.of(Object.class);

    @SuppressWarnings("unchecked")
    private <T> T copy(T value) {
        return (T) roundTrip(anything, value);
    }

    @Test
    void everyContainerKeepsItsContentsAndItsPublicClass() {
        assertThat(Samples.containers()).hasSize(Container.values().length - 7).allSatisfy(container -> {
            assertThat(copy(container)).hasToString(container.toString());
            if (Modifier.isPublic(container.getClass().getModifiers())) {
                assertThat(copy(container)).hasSameClassAs(container);
            }
        });
    }

    static Stream<Object> views() {
        List<Integer> list = new ArrayList<>(List.of(3, 1, 2));
        TreeMap<String, Integer> tree = new TreeMap<>(Map.of("a", 1, "b", 2, "c", 3));
        Map<String, Integer> map = new HashMap<>(tree);
        return Stream.of(
                List.of(),
                List.of(1, 2, 3).subList(1, 3),
                Set.of(),
                Set.of(1, 2, 3),
                Map.of(),
                Map.of(1, 2, 3, 4),
                Map.of(1, 2).keySet(),
                Map.of(1, 2).entrySet(),
                Stream.of(1, null).toList(),
                Arrays.asList(1, null),
                list.subList(0, 2),
                Collections.emptyList(),
                Collections.emptySortedSet(),
                Collections.emptyNavigableMap(),
                Collections.singleton(null),
                Collections.singletonMap(null, null),
                Collections.nCopies(3, "x"),
                Collections.synchronizedList(list),
                Collections.synchronizedMap(map),
                Collections.checkedList(list, Integer.class),
                map.keySet(),
                map.entrySet(),
                tree.headMap("c"),
                tree.descendingMap(),
                tree.descendingKeySet(),
                tree.firstEntry(),
                new ConcurrentHashMap<>(map).keySet(),
                new CopyOnWriteArraySet<>(list),
                Collections.unmodifiableMap(map).entrySet(),
                EnumSet.of(Month.MAY),
                new EnumMap<>(Map.of(Month.MAY, 1)),
                new WeakHashMap<>(map));
    }

    @ParameterizedTest
    @MethodSource("views")
    void immutableCollectionsAndViewsComeBackEqual(Object view) {
        assertThat(copy(view)).isEqualTo(view);
    }

    @Test
    void aViewOfValuesKeepsItsOrder() {
        assertThat(copy(new TreeMap<>(Map.of("b", 1, "a", 2)).values())).containsExactly(2, 1);
    }

    @Test
    void readOnlyCollectionsStayReadOnly() {
        List<Collection<Integer>> all = List.of(
                List.of(1),
                Set.of(1, 2),
                Collections.unmodifiableList(new ArrayList<>(List.of(1))),
                Collections.unmodifiableCollection(new ArrayList<>(List.of(1))));
        assertThat(copy(all))
                .allSatisfy(each ->
                        assertThatThrownBy(() -> each.add(9)).isInstanceOf(UnsupportedOperationException.class));
    }

    @Test
    void sortedCollectionsKeepTheirOrder() {
        TreeSet<Integer> descending = new TreeSet<>(Comparator.reverseOrder());
        descending.addAll(List.of(1, 3));
        TreeSet<Integer> copy = copy(descending);
        copy.add(2);
        assertThat(copy).containsExactly(3, 2, 1);
    }

    @Test
    void aCaseInsensitiveMapStaysSoBehindAnUnmodifiableView() {
        Map<String, Integer> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.put("Accept", 1);
        assertThat(copy(headers).get("ACCEPT")).isEqualTo(1);
        assertThat(copy(Collections.unmodifiableMap(headers)).get("ACCEPT")).isEqualTo(1);
        assertThat(copy(Collections.unmodifiableSet(headers.keySet())).contains("ACCEPT"))
                .isTrue();
    }

    enum ByLength implements Comparator<String> {
        INSTANCE;

        @Override
        public int compare(String left, String right) {
            return Integer.compare(left.length(), right.length());
        }
    }

    @Test
    void anAllowedComparatorIsKept() {
        ValueFormat<TreeSet<String>> format =
                Formats.allowing(new TypeToken<TreeSet<String>>() {}.type(), ByLength.class);
        assertThat(roundTrip(format, new TreeSet<>(ByLength.INSTANCE)).comparator())
                .isSameAs(ByLength.INSTANCE);
    }

    @Test
    void anOrderThatIsALambdaIsRefused() {
        Function<String, Integer> length = String::length;
        assertThatThrownBy(() -> anything.encode(new TreeSet<>(Comparator.comparing(length))))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("lambda");
    }

    @Test
    void whatTheJdksCollectionsDoNotShowIsKept() {
        Properties defaults = new Properties();
        defaults.setProperty("a", "b");
        assertThat(copy(new Properties(defaults)).getProperty("a")).isEqualTo("b");
        assertThat(copy(new PriorityBlockingQueue<>(List.of(3, 1, 2))).poll()).isEqualTo(1);

        Map<String, Integer> recent = new LinkedHashMap<>(4, 0.75f, true);
        recent.put("a", 1);
        recent.put("b", 2);
        Map<String, Integer> copy = copy(recent);
        assertThat(copy.get("a")).isEqualTo(1);
        assertThat(copy.keySet()).containsExactly("b", "a");
    }

    @Test
    void listsAllowWhatTheyAllowedBefore() {
        copy(Collections.<Integer>emptyList()).sort(null);
        copy(Collections.singletonList(1)).sort(null);
        assertThat(copy(Stream.of(1).toList()).contains(null)).isFalse();
        assertThatThrownBy(() -> copy(List.of(1, 2, 3)).contains(null)).isInstanceOf(NullPointerException.class);
        assertThat(copy(Set.of())).isSameAs(Set.of());
        List<Integer> fixed = copy(Arrays.asList(2, 1));
        fixed.sort(null);
        assertThat(fixed).containsExactly(1, 2);
        assertThatThrownBy(() -> fixed.add(3)).isInstanceOf(UnsupportedOperationException.class);
        assertThat(copy(Collections.synchronizedList(new ArrayList<>())))
                .hasSameClassAs(Collections.synchronizedList(new ArrayList<>()));
    }

    @Test
    void aListThatIsHeldTwiceStaysOneAndAViewStillShowsIt() {
        List<Integer> list = new ArrayList<>();
        List<List<Integer>> copy = copy(List.of(list, list, Collections.unmodifiableList(list)));
        copy.get(0).add(1);
        assertThat(copy).containsOnly(List.of(1));
    }

    record Flags(EnumSet<Status> none, EnumMap<Status, Line> lines, Deque<Line> queue, Iterable<Line> more) {}

    @Test
    void declaredCollectionClassesAreRestored() {
        Line line = new Line("a", 1);
        Flags flags = new Flags(
                EnumSet.noneOf(Status.class),
                new EnumMap<>(Map.of(Status.PAID, line)),
                new ArrayDeque<>(List.of(line)),
                Set.of(line));
        Flags copy = roundTrip(Formats.of(Flags.class), flags);
        assertThat(EnumSet.complementOf(copy.none())).containsExactly(Status.OPEN, Status.PAID);
        assertThat(copy.lines()).containsExactly(Map.entry(Status.PAID, line));
        assertThat(copy.queue()).containsExactly(line);
        assertThat(copy.more()).containsExactly(line);
    }

    static final class Range extends AbstractList<Integer> {
        @Override
        public Integer get(int index) {
            return index;
        }

        @Override
        public int size() {
            return 3;
        }
    }

    @Test
    void aViewThatAnswersForKeysThatItLacksIsNotStored() {
        Map<String, Integer> counts = new HashMap<>();
        Map<String, Integer> orZero = new AbstractMap<>() {
            @Override
            public Set<Entry<String, Integer>> entrySet() {
                return counts.entrySet();
            }

            @Override
            public Integer get(Object key) {
                return counts.getOrDefault(key, 0);
            }
        };
        assertThatThrownBy(() -> anything.encode(orZero)).isInstanceOf(UncacheableValueException.class);
    }

    @Test
    void aListOfNoFieldsKeepsItsClass() {
        assertThat(roundTrip(Formats.of(new TypeToken<List<Integer>>() {}), new Range()))
                .isInstanceOf(Range.class)
                .containsExactly(0, 1, 2);
    }

    @Test
    @SuppressWarnings({"DoubleBraceInitialization", "serial"})
    void aViewOfWhatCreatedItIsStoredByItsElements() {
        Map<String, Integer> braces = new HashMap<>() {
            {
                put("a", anything.shape());
            }
        };
        assertThat(copy(braces)).isEqualTo(braces);
        assertThat(new String(anything.encode(braces), UTF_8)).doesNotContain("CollectionsTest");
    }
}
