package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.io.Externalizable;
import java.net.URL;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Deque;
import java.util.EventObject;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares two object graphs part by part. Their {@code equals} cannot: it may be missing, or look only at an id. Nor can
 * their bytes, which depend on the order of sets and leave out whatever was lost.
 */
final class DeepEquals {
    private static final int MAX_STEPS = 50_000_000;
    private static final int MAX_DEPTH = 2 * ValueFormat.MAX_DEPTH;

    /** A linked list is written flat, and is as deep in memory as it is long. Its equals judges the rest. */
    private static final int MAX_DEPTH_OF_REPLACED = 100;

    /** The levels of a class's internals that are compared at a time. */
    private static final int LEVELS_AT_A_TIME = 64;

    private static final ClassValue<Class<?>> EQUALS_DECLARED_BY =
            Classes.memoized(type -> Classes.equalsOf(type).getDeclaringClass());

    /**
     * Stored fields come first: they tell two objects apart, where a transient one would suggest a loss. A transient one
     * with a dollar sign belongs to a compiler or a bytecode enhancer, unless it is the delegate of a Kotlin property.
     */
    private static final ClassValue<List<Property>> COMPARED_FIELDS =
            Classes.memoized(type -> Classes.readable(type).stream()
                    .filter(field -> !field.isTransient()
                            || isDelegate(field)
                            || !(field.field().isSynthetic() || field.name().contains("$")))
                    .sorted(Comparator.comparing(Property::isTransient))
                    .toList());

    /**
     * Where a copy departs from its original.
     *
     * @param part the innermost object of the original that holds the difference
     * @param isCertain whether it is one whatever the classes around it keep in their transient fields
     * @param hooks the innermost class around it whose serialization hooks may be to blame
     */
    record Difference(
            @Nullable Object part,
            @Nullable String field,
            boolean isCertain,
            @Nullable Class<?> hooks) {
        static final Difference HERE = new Difference(null, null, false, null);

        Difference in(Object owner, @Nullable String name) {
            Class<?> blamed =
                    hooks == null && !isCertain && SerialHooks.any(owner.getClass()) ? owner.getClass() : hooks;
            return part == null
                    ? new Difference(owner, name, isCertain, blamed)
                    : new Difference(part, field, isCertain, blamed);
        }

        Difference certain() {
            return new Difference(part, field, true, hooks);
        }
    }

    /** Whether classes, lookups, constants and shared parts count, besides the data. */
    private final boolean exact;

    /** Whether the copy came through its classes' own serialization, where they have one. */
    private final boolean serialized;

    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();

    /** The keys of {@link #copies} in order, so that a failed attempt can be taken back. */
    private final List<Object> paired = new ArrayList<>();

    /** What lies too deep in the internals that are being compared, with its copy. Each object gets here only once. */
    private final Deque<Map.Entry<Object, Object>> postponed = new ArrayDeque<>();

    private final Set<Object> everPostponed = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private int postponingDepth = Integer.MAX_VALUE;

    private boolean doubtful;
    private int steps;
    private int depth;

    private DeepEquals(boolean exact, boolean serialized) {
        this.exact = exact;
        this.serialized = serialized;
    }

    /** Returns a comparison of a value with a copy that nobody else will see. It may call the copy's getters. */
    static DeepEquals forBinary() {
        return new DeepEquals(true, true);
    }

    /** Like {@link #forBinary}, for a copy that no serialization hook has had a part in. */
    static DeepEquals forJson() {
        return new DeepEquals(true, false);
    }

    /** Returns a comparison of the data alone, to which an {@code ArrayList} is the same as a {@code List.of}. */
    static DeepEquals forData() {
        return new DeepEquals(false, true);
    }

    /** Throws if they differ only in what cannot be compared, or are too large to tell. */
    static boolean holdSameData(Object one, Object other) {
        DeepEquals comparison = forData();
        boolean same = comparison.compare(one, other) == null;
        if (same && comparison.doubtful) {
            throw new IllegalStateException("A value holds an object that cannot be compared. Set compareWith.");
        }
        return same;
    }

    /** Whether something was passed over that only its own class can judge. */
    boolean isDoubtful() {
        return doubtful;
    }

    @Nullable
    Difference compare(@Nullable Object original, @Nullable Object copy) {
        if (original == copy) {
            return null;
        }
        if (original == null || copy == null) {
            return Difference.HERE;
        }
        if (isUnresolved(copy, original.getClass())) {
            // A cycle led the stream back to a serialization proxy that it had not yet resolved.
            return Difference.HERE.certain();
        }
        if (Scalar.BASIC.contains(original.getClass()) || original instanceof Enum) {
            return unless(original.equals(copy));
        }
        if (++steps > MAX_STEPS) {
            throw new IllegalStateException("A value is too large to compare. Set compareWith.");
        }
        if (depth == postponingDepth) {
            if (everPostponed.add(original)) {
                postponed.add(Map.entry(original, copy));
            }
            return null;
        }
        if (depth == MAX_DEPTH) {
            return Difference.HERE;
        }
        depth++;
        try {
            return compareOnce(Objects.requireNonNullElse(HibernateObjects.ifLoaded(original), original), copy);
        } finally {
            depth--;
        }
    }

    private static boolean isUnresolved(Object copy, Class<?> expected) {
        return copy.getClass() != expected
                && !SerialHooks.resolves(expected)
                && (SerialHooks.resolves(copy.getClass())
                        || copy.getClass().getName().equals("java.util.CollSer"));
    }

    private @Nullable Difference compareOnce(Object original, Object copy) {
        Object known = copies.put(original, copy);
        if (known == copy) {
            return null;
        }
        paired.add(original);
        Difference found = (exact && (known != null ? canChange(original, copy) : isComparedByIdentity(original)))
                ? Difference.HERE
                : compareParts(original, copy);
        return found == null ? null : found.in(original, null);
    }

    /** Whether two holders of one object could tell that they have a copy each. */
    private static boolean canChange(Object original, Object copy) {
        Class<?> type = original.getClass();
        return type == copy.getClass()
                && ((Classes.isJdk(type) && !type.isArray())
                        ? Container.exactly(type, DeclaredType.of(Object.class))
                                .filter(Container::isMutable)
                                .isPresent()
                        : !type.isRecord());
    }

    private static boolean isComparedByIdentity(Object original) {
        Class<?> type = original.getClass();
        return (!hasEquals(type) || SerialHooks.resolves(type)) && Constants.nameOf(original) != null;
    }

    private @Nullable Difference compareParts(Object original, Object copy) {
        Class<?> type = original.getClass();
        if (Elements.isCollectionOrMap(type)) {
            Difference found = compareContents(original, copy);
            boolean hasOwnState = type == copy.getClass()
                    && !Classes.isJdk(type)
                    && !SerialHooks.replaces(type)
                    && !CollectionClasses.isOnlyItsElements(type);
            return found == null && hasOwnState ? compareFields(original, copy) : found;
        }
        if (Classes.isJdk(type) && original instanceof Map.Entry && copy instanceof Map.Entry) {
            boolean settableAlike =
                    original instanceof AbstractMap.SimpleEntry == copy instanceof AbstractMap.SimpleEntry;
            return settableAlike || !exact ? compareInOrder(original, copy) : Difference.HERE;
        }
        if (!SerialHooks.replaces(type) || !hasEquals(type)) {
            return compareObjects(original, copy);
        }
        // Its fields are not what is stored, and may differ. But its equals may look only at the ids of what it holds.
        int mark = paired.size();
        boolean wasDoubtful = doubtful;
        Difference found = depth < MAX_DEPTH_OF_REPLACED ? compareObjects(original, copy) : Difference.HERE;
        if ((found != null && found.isCertain()) || !original.equals(copy)) {
            return found;
        }
        doubtful = wasDoubtful;
        unpairFrom(found == null ? paired.size() : mark);
        return null;
    }

    private @Nullable Difference compareObjects(Object original, Object copy) {
        Class<?> type = original.getClass();
        if (type != copy.getClass()
                && !(SerialHooks.replaces(type) && copy.getClass().isAssignableFrom(type))) {
            // Kotlin's lazy values, for one, are written as another class with the same behaviour.
            return SerialHooks.replaces(type) && !hasEquals(type) ? doubt() : Difference.HERE;
        }
        if (SerialHooks.resolves(type) && !hasEquals(type)) {
            doubtful = true;
        }
        Difference found = compareClosedState(original, copy);
        return found != null ? found : compareFields(original, copy);
    }

    /** Compares what the JDK keeps in fields that nobody else can read. */
    private @Nullable Difference compareClosedState(Object original, Object copy) {
        Class<?> type = original.getClass();
        if (original instanceof Object[]
                || original instanceof Optional
                || original instanceof AtomicReference
                || (original instanceof Map.Entry && Classes.hasClosedState(type))) {
            return compareInOrder(original, copy);
        }
        if (type.isArray()) {
            return unless(Objects.deepEquals(original, copy));
        }
        if (original instanceof EventObject event) {
            return compare(event.getSource(), ((EventObject) copy).getSource());
        }
        if (!Classes.hasClosedState(type)) {
            return null;
        }
        // These have no equals, or one that asks a name server.
        if (original instanceof URL || (Classes.isJdk(type) && isItsText(original))) {
            return unless(original.toString().equals(copy.toString()));
        }
        boolean judgesItself = hasEquals(type) && Classes.isJdk(EQUALS_DECLARED_BY.get(type));
        return judgesItself || original instanceof Class || original instanceof Currency
                ? unless(original.equals(copy))
                : doubt();
    }

    private static boolean isItsText(Object value) {
        return value instanceof CharSequence || value instanceof Number || value instanceof AtomicBoolean;
    }

    private @Nullable Difference compareFields(Object original, Object copy) {
        List<Property> fields = COMPARED_FIELDS.get(copy.getClass());
        // All are read first, since having the copy recompute one field may fill others.
        @Nullable Object[] values = new Object[fields.size()];
        Arrays.setAll(values, i -> fields.get(i).get(copy));
        for (int i = 0; i < values.length; i++) {
            Property field = fields.get(i);
            Difference found = compareField(field, original, copy, values[i]);
            if (found != null && !(exact && DerivedFields.isFlagOfOthers(field, original, copy))) {
                return found.in(original, field.name());
            }
        }
        return null;
    }

    private @Nullable Difference compareField(Property field, Object original, Object copy, @Nullable Object actual) {
        if (field.isTransient() && isDelegate(field)) {
            // A new delegate has computed nothing yet, so only a missing one is a difference.
            return exact && actual == null && field.get(original) != null ? Difference.HERE.certain() : null;
        }
        boolean hasHooks = SerialHooks.any(copy.getClass());
        if (!field.isTransient() && !hasHooks) {
            return compare(field.get(original), actual);
        }
        // Externalizable gives "transient" no meaning: only the hooks write anything.
        boolean unwritten = field.isTransient() || (serialized && copy instanceof Externalizable);
        if (unwritten
                && Elements.isCollectionOrMap(copy.getClass())
                && (CollectionClasses.holdsView(field) || (hasHooks && !DerivedFields.isVisible(field, copy)))) {
            // It holds the contents, which have been compared.
            return null;
        }
        boolean leftToHooks = hasHooks && (field.isTransient() || (unwritten && original.equals(copy)));
        Object expected = field.get(original);
        Difference found = leftToHooks ? compareInternals(expected, actual) : attempt(expected, actual);
        if (found == null || (exact && isDerived(field, copy, expected, actual))) {
            return null;
        }
        if (field.isTransient() && DerivedFields.isHelperOfCollection(field, original)) {
            return doubt();
        }
        if (leftToHooks) {
            boolean shows = DerivedFields.isVisible(field, copy) || DerivedFields.isEmptied(expected, actual);
            return found.isCertain() || (exact && shows) ? found : doubt();
        }
        return !field.isTransient() ? found : exact ? found.certain() : null;
    }

    /** Hooks can write a linked structure of any length, which recursion alone would not get to the end of. */
    private @Nullable Difference compareInternals(@Nullable Object expected, @Nullable Object actual) {
        if (postponingDepth != Integer.MAX_VALUE) {
            return attempt(expected, actual);
        }
        postponingDepth = depth + LEVELS_AT_A_TIME;
        int mark = paired.size();
        Difference found = compare(expected, actual);
        while (found == null && !postponed.isEmpty()) {
            Map.Entry<Object, Object> next = postponed.remove();
            found = compare(next.getKey(), next.getValue());
        }
        if (found != null) {
            unpairFrom(mark);
        }
        postponed.clear();
        postponingDepth = Integer.MAX_VALUE;
        return found;
    }

    private static boolean isDelegate(Property field) {
        return field.name().endsWith("$delegate");
    }

    private boolean isDerived(Property field, Object copy, @Nullable Object expected, @Nullable Object actual) {
        return field.isUnset(expected)
                ? DerivedFields.isMemo(actual, copy)
                : field.isUnset(actual)
                        && DerivedFields.isRecomputed(
                                field, copy, derived -> compareInternals(expected, derived) == null);
    }

    private @Nullable Difference compareContents(Object original, Object copy) {
        if (!Elements.isCollectionOrMap(copy.getClass())
                || original instanceof Map != copy instanceof Map
                || (exact && !CollectionClasses.behaveAlike(original, copy, serialized))) {
            return Difference.HERE;
        }
        Difference order = exact ? compare(Elements.comparatorOf(original), Elements.comparatorOf(copy)) : null;
        if (order != null) {
            return order;
        }
        return original instanceof List || original instanceof Deque
                ? compareInOrder(original, copy)
                : compareInAnyOrder(original, copy);
    }

    /** Elements are read as a caller iterates them, which may be through a view that the container has kept. */
    private @Nullable Difference compareInOrder(Object original, Object copy) {
        return compareEach(Elements.of(original).toArray(), Elements.of(copy).toArray());
    }

    private @Nullable Difference compareEach(Object[] expected, Object[] actual) {
        Difference found = unless(expected.length == actual.length);
        for (int i = 0; found == null && i < expected.length; i++) {
            found = compare(expected[i], actual[i]);
        }
        return found;
    }

    /** Elements may have no {@code equals}, so each is tried against those of the copy that look like it. */
    private @Nullable Difference compareInAnyOrder(Object original, Object copy) {
        int width = original instanceof Map ? 2 : 1;
        Object[] expected = Elements.of(original).toArray();
        Object[] actual = Elements.of(copy).toArray();
        if (expected.length != actual.length || haveSameTextKeys(expected, actual, width)) {
            return compareEach(expected, actual);
        }
        ToIntFunction<@Nullable Object> hash = ElementHashes.choose(original, expected, actual, width);
        Map<Integer, Deque<Integer>> candidates = new HashMap<>();
        for (int i = 0; i < actual.length; i += width) {
            candidates
                    .computeIfAbsent(hash.applyAsInt(actual[i]), first -> new ArrayDeque<>(1))
                    .add(i);
        }
        for (int i = 0; i < expected.length; i += width) {
            Difference found = Difference.HERE;
            Iterator<Integer> rest = candidates
                    .getOrDefault(hash.applyAsInt(expected[i]), new ArrayDeque<>(0))
                    .iterator();
            while (found != null && rest.hasNext()) {
                int at = rest.next();
                int mark = paired.size();
                found = compare(expected[i], actual[at]);
                found = found == null && width == 2 ? compare(expected[i + 1], actual[at + 1]) : found;
                if (found != null) {
                    unpairFrom(mark);
                }
            }
            if (found != null) {
                return found;
            }
            rest.remove();
        }
        return null;
    }

    /** The usual case of a row or a document, whose entries then need no search. */
    private static boolean haveSameTextKeys(Object[] expected, Object[] actual, int width) {
        for (int i = 0; i < expected.length; i += width) {
            if (!(expected[i] instanceof String key && key.equals(actual[i]))) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Difference attempt(@Nullable Object original, @Nullable Object copy) {
        int mark = paired.size();
        Difference found = compare(original, copy);
        if (found != null) {
            unpairFrom(mark);
        }
        return found;
    }

    private void unpairFrom(int mark) {
        List<Object> since = paired.subList(mark, paired.size());
        since.forEach(copies::remove);
        since.clear();
    }

    private @Nullable Difference doubt() {
        doubtful = true;
        return null;
    }

    private static @Nullable Difference unless(boolean same) {
        return same ? null : Difference.HERE;
    }

    private static boolean hasEquals(Class<?> type) {
        return EQUALS_DECLARED_BY.get(type) != Object.class;
    }
}
