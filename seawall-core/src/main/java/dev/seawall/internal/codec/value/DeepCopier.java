package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes templates: functions that return what decoding a value's bytes would, in a fraction of the time, because all
 * copies share the immutable parts. It covers trees of plain classes and the common JDK types. Thread-safe.
 */
final class DeepCopier {
    private static final Map<Class<?>, Supplier<Collection<@Nullable Object>>> COLLECTIONS = Map.of(
            ArrayList.class, ArrayList::new, HashSet.class, HashSet::new, LinkedHashSet.class, LinkedHashSet::new);
    private static final Map<Class<?>, Supplier<Map<@Nullable Object, @Nullable Object>>> MAPS =
            Map.of(HashMap.class, HashMap::new, LinkedHashMap.class, LinkedHashMap::new);

    private static final Class<?> FIXED_SIZE_LIST = Arrays.asList().getClass();

    /** Tracing takes several times the stack that decoding does, so a deeper value is left to that. */
    private static final int MAX_DEPTH = 32;

    /** A mutable part takes about 80 bytes of heap, and a copy is weighed by its encoding. So few bytes allow few parts. */
    private static final int BYTES_PER_PART = 10;

    private static final int FREE_PARTS = 8;

    private final Immutability immutability;
    private final Map<Class<?>, ObjectFactory> factories = new ConcurrentHashMap<>();

    /** A part that is not one of these stands for itself. It is a class, since a failing test for an interface is slow. */
    private record Template(Supplier<Object> copies) {}

    DeepCopier(Immutability immutability) {
        this.immutability = immutability;
    }

    /** Takes a value that the default codec has just decoded, and that nobody else will see. */
    Optional<Supplier<Object>> of(Object value, int encodedLength) {
        Tracing tracing = new Tracing(FREE_PARTS + encodedLength / BYTES_PER_PART);
        Object root = tracing.trace(value);
        return tracing.complete && root instanceof Template template
                ? Optional.of(template.copies())
                : Optional.empty();
    }

    private static @Nullable Object copy(@Nullable Object part) {
        return part instanceof Template template ? template.copies().get() : part;
    }

    private static Supplier<Object> ofCollection(
            Supplier<Collection<@Nullable Object>> empty, @Nullable Object[] elements) {
        return () -> {
            Collection<@Nullable Object> collection = empty.get();
            for (Object element : elements) {
                collection.add(copy(element));
            }
            return collection;
        };
    }

    private static Supplier<Object> ofMap(
            Supplier<Map<@Nullable Object, @Nullable Object>> empty,
            @Nullable Object[] keys,
            @Nullable Object[] values) {
        return () -> {
            Map<@Nullable Object, @Nullable Object> map = empty.get();
            for (int i = 0; i < keys.length; i++) {
                map.put(copy(keys[i]), copy(values[i]));
            }
            return map;
        };
    }

    private static Supplier<Object> ofObject(ObjectFactory factory, @Nullable Object[] parts) {
        return () -> {
            @Nullable Object[] copies = new Object[parts.length];
            for (int i = 0; i < parts.length; i++) {
                copies[i] = copy(parts[i]);
            }
            return factory.cast(copies);
        };
    }

    private final class Tracing {
        private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        private final int maxParts;
        private boolean complete = true;
        private int depth;

        Tracing(int maxParts) {
            this.maxParts = maxParts;
        }

        @Nullable
        Object trace(@Nullable Object part) {
            if (part == null || !complete || immutability.holdsForPart(part) || Constants.nameOf(part) != null) {
                return part;
            }
            // A part that is reached twice must stay one object, which only decoding sees to.
            Supplier<Object> copies = seen.add(part) && seen.size() <= maxParts && depth < MAX_DEPTH
                    ? copiesOf(part, part.getClass())
                    : null;
            complete &= copies != null;
            return copies == null ? null : new Template(copies);
        }

        private @Nullable Supplier<Object> copiesOf(Object part, Class<?> type) {
            Supplier<Collection<@Nullable Object>> collection = COLLECTIONS.get(type);
            if (collection != null) {
                return ofCollection(collection, traceAll((Collection<?>) part));
            }
            Supplier<Map<@Nullable Object, @Nullable Object>> map = MAPS.get(type);
            if (map != null) {
                return ofMap(map, traceAll(((Map<?, ?>) part).keySet()), traceAll(((Map<?, ?>) part).values()));
            }
            if (type == FIXED_SIZE_LIST) {
                Supplier<Object> list = ofCollection(ArrayList::new, traceAll((Collection<?>) part));
                return () -> Container.FIXED_SIZE_LIST.seal(list.get());
            }
            if (part instanceof byte[] bytes) {
                return bytes::clone;
            }
            // A record's constructor may have put anything into it.
            if (Classes.isJdk(type) || type.isArray() || type.isRecord()) {
                return part instanceof Date date ? date::clone : null;
            }
            ObjectFactory factory = factories.computeIfAbsent(type, ObjectFactory::new);
            return ofObject(factory, traceAll(factory.partsOf(part)));
        }

        private @Nullable Object[] traceAll(Collection<?> parts) {
            depth++;
            @Nullable Object[] traced = parts.stream().map(this::trace).toArray();
            depth--;
            return traced;
        }
    }
}
