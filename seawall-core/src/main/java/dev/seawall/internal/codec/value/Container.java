package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.DeclaredType;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JDK classes that hold other values, as they are restored. A position is a tag: add at the end. */
enum Container {
    OPTIONAL(Optional.class),
    IMMUTABLE_ENTRY(AbstractMap.SimpleImmutableEntry.class),
    ENTRY(AbstractMap.SimpleEntry.class),
    IMMUTABLE_LIST(List.class),
    IMMUTABLE_SET(Set.class),
    IMMUTABLE_MAP(Map.class),
    UNMODIFIABLE_LIST(List.class),
    UNMODIFIABLE_SORTED_SET(NavigableSet.class),
    UNMODIFIABLE_SET(Set.class),
    UNMODIFIABLE_SORTED_MAP(NavigableMap.class),
    UNMODIFIABLE_MAP(Map.class),
    ARRAY_LIST(ArrayList.class),
    LINKED_LIST(LinkedList.class),
    VECTOR(Vector.class),
    STACK(Stack.class),
    COPY_ON_WRITE_LIST(CopyOnWriteArrayList.class),
    ARRAY_DEQUE(ArrayDeque.class),
    PRIORITY_QUEUE(PriorityQueue.class),
    CONCURRENT_QUEUE(ConcurrentLinkedQueue.class),
    CONCURRENT_DEQUE(ConcurrentLinkedDeque.class),
    HASH_SET(HashSet.class),
    LINKED_HASH_SET(LinkedHashSet.class),
    TREE_SET(TreeSet.class),
    SKIP_LIST_SET(ConcurrentSkipListSet.class),
    ENUM_SET(EnumSet.class),
    HASH_MAP(HashMap.class),
    LINKED_HASH_MAP(LinkedHashMap.class),
    TREE_MAP(TreeMap.class),
    SKIP_LIST_MAP(ConcurrentSkipListMap.class),
    CONCURRENT_HASH_MAP(ConcurrentHashMap.class),
    ENUM_MAP(EnumMap.class),
    IDENTITY_MAP(IdentityHashMap.class),
    HASHTABLE(Hashtable.class),
    PROPERTIES(Properties.class),
    /** From {@code Arrays.asList}. */
    FIXED_SIZE_LIST(List.class),
    /** From {@code Collections.emptyList} or {@code singletonList}, which unlike {@code List.of} can be sorted. */
    SHORT_LIST(List.class),
    /** From {@code List.of} or {@code Stream.toList}. A flag tells which, since only one may be asked for null. */
    LIST_OF(List.class),
    SET_OF(Set.class),
    MAP_OF(Map.class);

    private static final List<Container> ALL = List.of(values());
    private final Class<?> restored;
    private final boolean isMap;

    Container(Class<?> restored) {
        this.restored = restored;
        isMap = Map.class.isAssignableFrom(restored);
    }

    int tag() {
        return Tags.FIRST_CONTAINER + ALL.indexOf(this);
    }

    static Optional<Container> withTag(int tag) {
        int index = tag - Tags.FIRST_CONTAINER;
        return index >= 0 && index < ALL.size() ? Optional.of(ALL.get(index)) : Optional.empty();
    }

    /** Returns the container that behaves in every way as the class does, if one does and it suits the slot. */
    static Optional<Container> exactly(Class<?> actual, DeclaredType declared) {
        Stream<Container> found = switch (actual.getName().replaceFirst("^java\\.util\\.", "")) {
            case "Arrays$ArrayList" -> Stream.of(FIXED_SIZE_LIST);
            case "Collections$EmptyList", "Collections$SingletonList" -> Stream.of(SHORT_LIST);
            case "Collections$EmptySet", "Collections$SingletonSet" -> Stream.of(IMMUTABLE_SET);
            case "Collections$EmptyMap", "Collections$SingletonMap" -> Stream.of(IMMUTABLE_MAP);
            case "ImmutableCollections$List12", "ImmutableCollections$ListN" -> Stream.of(LIST_OF);
            case "ImmutableCollections$Set12", "ImmutableCollections$SetN" -> Stream.of(SET_OF);
            case "ImmutableCollections$Map1", "ImmutableCollections$MapN" -> Stream.of(MAP_OF);
            default -> same(actual);
        };
        return found.filter(container -> container.fits(declared)).findFirst();
    }

    private static Stream<Container> same(Class<?> actual) {
        return ALL.stream()
                .filter(container -> container.restored == actual
                        || (container == ENUM_SET && EnumSet.class.isAssignableFrom(actual)));
    }

    /** Returns the first container that has the class's interfaces and suits the slot. This is for views. */
    static Optional<Container> nearest(Class<?> actual, DeclaredType declared) {
        boolean readOnly = isImmutable(actual) || actual.getName().startsWith("java.util.Collections$Unmodifiable");
        Stream<Container> alike = substitutesFor(actual).stream()
                .filter(choice ->
                        isImmutable(actual) || !choice.name().startsWith("IMMUTABLE") || choice == IMMUTABLE_ENTRY)
                .filter(choice -> readOnly || !choice.name().startsWith("UNMODIFIABLE"));
        return Stream.concat(same(actual), alike)
                .filter(container -> container.fits(declared))
                .findFirst();
    }

    private static List<Container> substitutesFor(Class<?> actual) {
        Predicate<Class<?>> is = kind -> kind.isAssignableFrom(actual);
        if (is.test(Map.class)) {
            if (is.test(SortedMap.class)) {
                return List.of(UNMODIFIABLE_SORTED_MAP, TREE_MAP, SKIP_LIST_MAP);
            }
            return is.test(ConcurrentMap.class)
                    ? List.of(CONCURRENT_HASH_MAP)
                    : List.of(IMMUTABLE_MAP, UNMODIFIABLE_MAP, LINKED_HASH_MAP);
        }
        if (is.test(Set.class) && !is.test(List.class)) {
            return is.test(SortedSet.class)
                    ? List.of(UNMODIFIABLE_SORTED_SET, TREE_SET)
                    : List.of(IMMUTABLE_SET, UNMODIFIABLE_SET, LINKED_HASH_SET);
        }
        if (is.test(Queue.class) && !is.test(List.class)) {
            // A heap does not iterate in the order in which it is polled.
            return actual == PriorityBlockingQueue.class || actual == DelayQueue.class
                    ? List.of()
                    : List.of(LINKED_LIST);
        }
        if (is.test(Collection.class)) {
            return List.of(IMMUTABLE_LIST, UNMODIFIABLE_LIST, ARRAY_LIST);
        }
        return is.test(Map.Entry.class) ? List.of(IMMUTABLE_ENTRY) : List.of();
    }

    /** Whether nobody can change a collection of this class. An unmodifiable view changes with what it wraps. */
    static boolean isImmutable(Class<?> type) {
        String name = type.getName();
        return name.startsWith("java.util.ImmutableCollections$")
                || name.startsWith("java.util.Collections$Empty")
                || name.startsWith("java.util.Collections$Singleton");
    }

    boolean fits(DeclaredType declared) {
        if (!declared.raw().isAssignableFrom(restored)) {
            return false;
        }
        return switch (this) {
            case ENUM_SET, ENUM_MAP -> argument(declared, 0).raw().isEnum();
            case PROPERTIES -> declared.arguments().stream().allMatch(argument -> argument.raw() == Object.class);
            default -> true;
        };
    }

    Layout layout(DeclaredType declared, Schema schema) {
        List<Slot> slots = IntStream.range(0, family().getTypeParameters().length)
                .mapToObj(index -> schema.slot(argument(declared, index)))
                .toList();
        return family() == Optional.class || family() == Map.Entry.class
                ? new TupleLayout(this, slots)
                : new CollectionLayout(this, slots, schema.slot(DeclaredType.of(Comparator.class)));
    }

    private Class<?> family() {
        return Stream.of(Iterable.class, Map.class, Map.Entry.class, Optional.class)
                .filter(family -> family.isAssignableFrom(restored))
                .findFirst()
                .orElseThrow();
    }

    private DeclaredType argument(DeclaredType declared, int index) {
        return declared.narrow(restored).argument(family(), index);
    }

    /** Whether the caller gets the very collection that was filled, and can change it. */
    boolean isMutable() {
        return !restored.isInterface() || this == FIXED_SIZE_LIST;
    }

    /** Whether an order is stored. An unmodifiable view may hide a set or a map that ignores case. */
    boolean hasOrder() {
        return this == PRIORITY_QUEUE
                || this == UNMODIFIABLE_SET
                || this == UNMODIFIABLE_MAP
                || SortedSet.class.isAssignableFrom(restored)
                || SortedMap.class.isAssignableFrom(restored);
    }

    /** Whether the place of an element depends on its state. */
    boolean isKeyed() {
        return hasOrder() || isMap || Set.class.isAssignableFrom(restored);
    }

    /** Returns an empty collection or map, to be filled and then {@linkplain #finish finished}. */
    @SuppressWarnings({"unchecked", "rawtypes", "JdkObsolete"}) // Restores what the application chose.
    Object create(Class<?> element, @Nullable Comparator<Object> order) {
        return switch (this) {
            case LINKED_LIST -> new LinkedList<>();
            case VECTOR -> new Vector<>();
            case STACK -> new Stack<>();
            case COPY_ON_WRITE_LIST -> new CopyOnWriteArrayList<>();
            case ARRAY_DEQUE -> new ArrayDeque<>();
            case PRIORITY_QUEUE -> new PriorityQueue<>(order);
            case CONCURRENT_QUEUE -> new ConcurrentLinkedQueue<>();
            case CONCURRENT_DEQUE -> new ConcurrentLinkedDeque<>();
            case HASH_SET -> new HashSet<>();
            case IMMUTABLE_SET, UNMODIFIABLE_SET, LINKED_HASH_SET, SET_OF ->
                order == null ? new LinkedHashSet<>() : new TreeSet<>(order);
            case UNMODIFIABLE_SORTED_SET, TREE_SET -> new TreeSet<>(order);
            case SKIP_LIST_SET -> new ConcurrentSkipListSet<>(order);
            case ENUM_SET -> EnumSet.noneOf((Class) element);
            case HASH_MAP -> new HashMap<>();
            case IMMUTABLE_MAP, UNMODIFIABLE_MAP, LINKED_HASH_MAP, MAP_OF ->
                order == null ? new LinkedHashMap<>() : new TreeMap<>(order);
            case UNMODIFIABLE_SORTED_MAP, TREE_MAP -> new TreeMap<>(order);
            case SKIP_LIST_MAP -> new ConcurrentSkipListMap<>(order);
            case CONCURRENT_HASH_MAP -> new ConcurrentHashMap<>();
            case ENUM_MAP -> new EnumMap(element);
            case IDENTITY_MAP -> new IdentityHashMap<>();
            case HASHTABLE -> new Hashtable<>();
            case PROPERTIES -> new Properties();
            default -> new ArrayList<>();
        };
    }

    /** Replaces the contents of what {@link #create} returned. A map takes keys and values in turn. */
    @SuppressWarnings("unchecked") // The slots have checked the elements.
    void fill(Object target, @Nullable Object[] parts) {
        if (!isMap) {
            ((Collection<?>) target).clear();
            ((Collection<Object>) target).addAll(Arrays.asList(parts));
            return;
        }
        Map<Object, Object> map = (Map<Object, Object>) target;
        map.clear();
        for (int i = 0; i < parts.length; i += 2) {
            map.put(parts[i], parts[i + 1]);
        }
    }

    /** Returns the filled collection or map as the caller gets it. */
    Object finish(Object filled) {
        return switch (this) {
            case OPTIONAL -> Optional.ofNullable(part(filled, 0));
            case ENTRY -> new AbstractMap.SimpleEntry<>(part(filled, 0), part(filled, 1));
            case IMMUTABLE_ENTRY -> new AbstractMap.SimpleImmutableEntry<>(part(filled, 0), part(filled, 1));
            // Unlike List.copyOf, this takes nulls.
            case IMMUTABLE_LIST -> ((List<?>) filled).stream().toList();
            case FIXED_SIZE_LIST -> Arrays.asList(((List<?>) filled).toArray());
            case LIST_OF -> List.copyOf((List<?>) filled);
            case SET_OF -> Set.copyOf((Set<?>) filled);
            case MAP_OF -> Map.copyOf((Map<?, ?>) filled);
            case SHORT_LIST ->
                ((List<?>) filled).isEmpty() ? Collections.emptyList() : Collections.singletonList(part(filled, 0));
            case IMMUTABLE_SET -> finish((Set<?>) filled);
            case IMMUTABLE_MAP -> finish((Map<?, ?>) filled);
            case UNMODIFIABLE_LIST -> Collections.unmodifiableList((List<?>) filled);
            case UNMODIFIABLE_SORTED_SET -> Collections.unmodifiableNavigableSet((NavigableSet<?>) filled);
            case UNMODIFIABLE_SET -> Collections.unmodifiableSet((Set<?>) filled);
            case UNMODIFIABLE_SORTED_MAP -> Collections.unmodifiableNavigableMap((NavigableMap<?, ?>) filled);
            case UNMODIFIABLE_MAP -> Collections.unmodifiableMap((Map<?, ?>) filled);
            default -> filled;
        };
    }

    private static @Nullable Object part(Object list, int index) {
        return ((List<?>) list).get(index);
    }

    /** Whether a list came from {@code Stream.toList} and not from {@code List.of}, which alone is its own copy. */
    @SuppressWarnings("ReferenceEquality")
    static boolean acceptsNull(Object list, Object[] elements) {
        return Arrays.asList(elements).contains(null) || List.copyOf((List<?>) list) != list;
    }

    // The original may have been Collections.emptySet() or singleton(), which accept null where Set.of() throws.
    private static Set<?> finish(Set<?> set) {
        return switch (set.size()) {
            case 0 -> Collections.emptySet();
            case 1 -> Collections.singleton(set.iterator().next());
            default -> Set.copyOf(set);
        };
    }

    private static Map<?, ?> finish(Map<?, ?> map) {
        return switch (map.size()) {
            case 0 -> Collections.emptyMap();
            case 1 ->
                Collections.singletonMap(
                        map.keySet().iterator().next(), map.values().iterator().next());
            default -> Map.copyOf(map);
        };
    }
}
