package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the bytes of heap that an object keeps alive, as HotSpot lays them out. It follows the fields of the
 * application's classes. Those of the JDK's are closed, so {@link JdkSizes} stands in for them.
 */
public final class HeapSize {
    /** HotSpot sets the property exactly when it compresses references. */
    public static final int REFERENCE = System.getProperty("java.vm.compressedOopsMode") != null ? 4 : 8;

    private static final int HEADER = 12;
    private static final int ARRAY_HEADER = 16;
    private static final int RECENT_PARTS = 32;
    private static final int LONGEST_HASHED_TEXT = 32;

    // A field that the codec skips can lead to the whole application, so the encoded length bounds a walk.
    private static final int STEPS_PER_BYTE = 32;
    private static final int STEPS_PER_MUTABLE_PART = 16;
    private static final int SPARE_STEPS = 4096;

    private static final ClassValue<Integer> SHALLOW = Classes.memoized(HeapSize::sumOfFields);
    private static final ClassValue<Boolean> HAS_ELEMENTS = Classes.memoized(HeapSize::isJdkContainer);
    private static final ClassValue<Boolean> MAY_BE_IN_CYCLE =
            Classes.memoized(type -> !type.isRecord() && !Container.isImmutable(type) && type != Optional.class);

    /** A transient field holds a part of the value only in a class that serializes itself. */
    private static final ClassValue<List<Property>> REFERENCES =
            Classes.memoized(type -> (SerialHooks.any(type) ? Classes.readable(type) : Classes.stored(type))
                    .stream()
                            .filter(property -> !property.field().getType().isPrimitive())
                            .toList());

    private static final int STRING = shallow(String.class);

    private final Deque<Object> pending = new ArrayDeque<>();

    /** Notices most repeats of an immutable part, such as a column's name, at a fraction of the cost of a set. */
    private final Object[] recent = new Object[RECENT_PARTS];

    private @Nullable Set<Object> seen;
    private long stepsLeft;
    private long bytes;
    private boolean incomplete;

    private HeapSize(long steps) {
        stepsLeft = steps;
    }

    /** For a key, or a value that is known to be immutable. */
    public static long of(Object immutable) {
        return of(immutable, Integer.MAX_VALUE, 0);
    }

    /** For any value. Its encoded length stands in for the parts that cannot be looked into. */
    public static long of(Object value, int encodedLength) {
        return of(value, SPARE_STEPS + (long) STEPS_PER_BYTE * encodedLength, encodedLength);
    }

    private static long of(Object value, long steps, int unseenBytes) {
        if (value instanceof String text) {
            return ofText(text);
        }
        long scalar = JdkSizes.ofScalar(value);
        if (scalar >= 0) {
            return scalar;
        }
        HeapSize walk = new HeapSize(steps);
        walk.walk(value);
        return walk.bytes + (walk.incomplete ? unseenBytes : 0);
    }

    /** Returns the size of one instance, without what it refers to. */
    public static int shallow(Class<?> type) {
        return SHALLOW.get(type);
    }

    /** Returns the size of an instance of a class that cannot be named, such as a lambda's or a library's own. */
    public static int ofObject(int references, int primitiveBytes) {
        return (int) aligned(HEADER + (long) references * REFERENCE + primitiveBytes);
    }

    public static long ofArray(long length, int bytesEach) {
        return aligned(ARRAY_HEADER + length * bytesEach);
    }

    static long ofText(String text) {
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
        }
        return STRING + ofArray(text.length(), bits > 0xFF ? Character.BYTES : 1);
    }

    private void walk(Object root) {
        try {
            for (Object part = root; part != null && stepsLeft > 0; part = pending.poll()) {
                visit(part);
            }
            incomplete |= stepsLeft <= 0;
        } catch (RuntimeException | LinkageError unreadable) {
            // An estimate is no reason to fail a read.
            incomplete = true;
        }
    }

    private void add(@Nullable Object part) {
        stepsLeft--;
        if (part instanceof String text) {
            int hash = text.length() > LONGEST_HASHED_TEXT ? text.length() : text.hashCode();
            bytes += isRecent(text, hash) ? 0 : ofText(text);
        } else if (part != null && !isRecent(part, part.getClass().hashCode())) {
            long scalar = JdkSizes.ofScalar(part);
            if (scalar >= 0) {
                bytes += scalar;
            } else {
                pending.push(part);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // An equal object takes room of its own.
    private boolean isRecent(Object part, int hash) {
        int slot = hash & (RECENT_PARTS - 1);
        Object last = recent[slot];
        recent[slot] = part;
        return last == part;
    }

    private void visit(Object part) {
        Class<?> type = part.getClass();
        if (MAY_BE_IN_CYCLE.get(type) && !isFirstVisit(part)) {
            return;
        }
        if (part instanceof Object[] elements) {
            bytes += ofArray(elements.length, REFERENCE);
            addAll(elements);
            return;
        }
        if (type.isArray()) {
            bytes += ofArray(Array.getLength(part), Classes.sizeOf(type.componentType()));
            return;
        }
        bytes += shallow(type);
        for (Property reference : REFERENCES.get(type)) {
            add(reference.get(part));
        }
        if (HAS_ELEMENTS.get(type)) {
            Object[] elements = Elements.toArray(part);
            bytes += JdkSizes.ofStorage(part, elements.length);
            addAll(elements);
        } else {
            incomplete |= Classes.hasClosedState(type);
        }
    }

    private void addAll(@Nullable Object[] elements) {
        for (Object element : elements) {
            add(element);
        }
    }

    private boolean isFirstVisit(Object part) {
        stepsLeft -= STEPS_PER_MUTABLE_PART;
        if (seen == null) {
            seen = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        return seen.add(part);
    }

    /** Any other collection is walked by its fields, since iterating it could load it. */
    private static boolean isJdkContainer(Class<?> type) {
        Class<?> base = Classes.jdkBaseOf(type);
        return Classes.isConcrete(base)
                && (Elements.isCollectionOrMap(base)
                        || Map.Entry.class.isAssignableFrom(base)
                        || base == Optional.class
                        || base == AtomicReference.class);
    }

    private static int sumOfFields(Class<?> type) {
        int fieldBytes = Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(Field::getType)
                .mapToInt(field -> field.isPrimitive() ? Classes.sizeOf(field) : REFERENCE)
                .sum();
        return ofObject(0, fieldBytes);
    }

    private static long aligned(long bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }
}
