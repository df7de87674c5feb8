package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.type.Sha256;
import dev.seawall.internal.codec.value.Elements;
import dev.seawall.internal.codec.value.HibernateObjects;
import java.lang.reflect.Member;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A digest of all that can be read of any object. Objects that differ in a field never share one. Equal objects may differ
 * in it, as when one has filled a lazy field, which only costs a miss.
 *
 * @param classes those that it has read the fields of
 */
public record KeyDigest(String text, Set<Class<?>> classes) {
    private static final int LENGTH = 22;

    private static final int MAX_OBJECTS = 100_000;
    private static final int MAX_DEPTH = 100;
    private static final String THIS_JVM = UUID.randomUUID().toString();

    /** What a key may refer to, but is not made of. Their state changes all the time. */
    private static final List<Class<?>> SERVICES =
            List.of(Logger.class, DataSource.class, Executor.class, ClassLoader.class, Thread.class, Throwable.class);

    private static final ClassValue<Boolean> PRINTS_ITSELF = Classes.memoized(type -> Stream.of(type.getMethods())
            .filter(method -> method.getName().equals("toString") && method.getParameterCount() == 0)
            .map(Member::getDeclaringClass)
            .anyMatch(owner -> owner != Object.class && Classes.isJdk(owner)));

    public static KeyDigest of(Object key) {
        Walk walk = new Walk();
        String state;
        try {
            state = walk.textOf(key, 0);
        } catch (RuntimeException | LinkageError unreadable) {
            // It must not pass for another key, so it gets a digest that nothing else has.
            state = UUID.randomUUID().toString();
        }
        return new KeyDigest(hash(state), Collections.unmodifiableSet(walk.classes));
    }

    private static String hash(String text) {
        return Sha256.base64(Atoms.escape(text, "")).substring(0, LENGTH);
    }

    /** Writes each object as words that carry their lengths, so that a text has one reading. */
    private static final class Walk {
        private static final int LONGEST_TEXT = 256;

        final Set<Class<?>> classes = new LinkedHashSet<>();

        /** An object that is still being read has its number here, so that a cycle ends. */
        private final IdentityHashMap<Object, String> texts = new IdentityHashMap<>();

        private int parts;

        String textOf(@Nullable Object part, int depth) {
            if (++parts > KeyWriter.MAX_PARTS || texts.size() > MAX_OBJECTS || depth > MAX_DEPTH) {
                throw new IllegalArgumentException("The key is too large to read");
            }
            if (part == null) {
                return "~";
            }
            if (HibernateObjects.isLazy(part.getClass())) {
                Object loaded = HibernateObjects.ifLoaded(part);
                return textOf(loaded != null ? loaded : HibernateObjects.identifierOf(part), depth + 1);
            }
            Class<?> type = Classes.nameable(part.getClass());
            if (Atoms.isAtom(type)) {
                return word(type.getName()) + word(Atoms.text(part));
            }
            if (SERVICES.stream().anyMatch(service -> service.isInstance(part))) {
                return word(type.getName()) + "!";
            }
            String text = texts.putIfAbsent(part, "@" + texts.size() + ";");
            if (text == null) {
                text = "(" + nameOf(part, type) + elementsOf(part, depth + 1) + fieldsOf(part, type, depth + 1) + ")";
                text = text.length() > LONGEST_TEXT ? "#" + hash(text) : text;
                texts.put(part, text);
            }
            return text;
        }

        private static String nameOf(Object object, Class<?> type) {
            if (Classes.isJdk(type) && isContainer(object)) {
                // Which of the JDK's collections holds the elements makes no difference.
                return object instanceof Map ? "map" : "";
            }
            if (type.isHidden() || Proxy.isProxyClass(type)) {
                // A generated name means other code in another JVM, and only its identity tells a proxy's handler.
                return word(THIS_JVM + type.getName() + (type.isHidden() ? "" : System.identityHashCode(object)));
            }
            if (object instanceof Date date) {
                return word(type.getName()) + word(Atoms.text(date));
            }
            return word(type.getName())
                    + (PRINTS_ITSELF.get(type) && !isContainer(object) ? word(object.toString()) : "");
        }

        private String elementsOf(Object object, int depth) {
            Stream<String> elements = object instanceof Map<?, ?> map
                    ? map.entrySet().stream()
                            .map(entry -> textOf(entry.getKey(), depth) + textOf(entry.getValue(), depth))
                    : Elements.of(object).map(element -> textOf(element, depth));
            return (isUnordered(object) ? elements.sorted() : elements).collect(Collectors.joining("", "[", "]"));
        }

        /** The order of these differs between JVMs. */
        private static boolean isUnordered(Object object) {
            Object keys = object instanceof Map<?, ?> map ? map.keySet() : object;
            return Classes.isJdk(object.getClass())
                    && keys instanceof Set<?> set
                    && !set.spliterator().hasCharacteristics(Spliterator.ORDERED);
        }

        private String fieldsOf(Object object, Class<?> type, int depth) {
            StringBuilder text = new StringBuilder();
            for (Property field : Classes.readable(type)) {
                // A collection's transient fields hold its elements, and views of them.
                if (!(isContainer(object) && field.isTransient()) && !isMemo(field)) {
                    if (!isContainer(object) && !type.isHidden()) {
                        classes.add(type);
                    }
                    text.append(textOf(field.get(object), depth));
                }
            }
            return text.toString();
        }

        /** As Lombok, Protobuf and hand-written classes name them. A hash may rest on identities, and so differ between JVMs. */
        private static boolean isMemo(Property field) {
            return field.field().getType().isPrimitive()
                    && (field.name().startsWith("memoized")
                            || (field.isTransient() && field.name().matches("(?i)\\$?(cached)?hash(code)?(cache)?")));
        }

        private static boolean isContainer(Object object) {
            return object instanceof Collection
                    || object instanceof Map
                    || object instanceof Map.Entry
                    || object instanceof Optional
                    || object instanceof AtomicReference;
        }

        private static String word(String text) {
            return text.length() + ":" + text;
        }
    }
}
