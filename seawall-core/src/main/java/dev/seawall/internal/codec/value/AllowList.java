package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.TypeGraph;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The classes that an entry may name: those that are declared or listed, and those that this node's own loaders and puts
 * have produced for the cache. No other name reaches a class loader.
 */
final class AllowList {
    /** A class as an entry names it. The shape makes an entry from another version of the class a miss. */
    record Name(String className, int shape) {}

    private static final int MAX_NAME_LENGTH = 1024;
    private static final int MAX_DIMENSIONS = 8;
    private static final int MAX_LEARNED = 10_000;

    /** The scalars, and what else is harmless in any cache, as enums or as the components of arrays. */
    private static final Map<String, Class<?>> ALWAYS = Stream.<Class<?>>concat(
                    Stream.of(
                            DayOfWeek.class, Month.class, Object.class, Number.class, List.class, Set.class, Map.class),
                    Scalar.ALL.stream().map(Scalar::type))
            .collect(Collectors.toUnmodifiableMap(Class::getTypeName, type -> type));

    /** What the JDK writes in place of its immutable collections, its dates and its sets of enums. */
    private static final Set<String> SERIAL_PROXIES =
            Set.of("java.util.CollSer", "java.time.Ser", "java.util.EnumSet$SerializationProxy");

    private static final Pattern JDK_COLLECTION = Pattern.compile("java\\.util\\.(concurrent\\.)?[\\w$]+");

    private final Map<String, Class<?>> learned = new ConcurrentHashMap<>();
    private final Map<String, Class<?>> serializable = new ConcurrentHashMap<>();
    private final Map<String, Class<?>> classes = new HashMap<>();
    private final List<String> prefixes;
    private final boolean durable;
    private final @Nullable ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();

    AllowList(DeclaredType root, ValueSettings settings, boolean durable) {
        this.durable = durable;
        prefixes = settings.allowedPackages().stream().map(name -> name + ".").toList();
        TypeGraph.of(root, settings.allowedClasses()).classes().forEach(this::add);
    }

    private void add(Class<?> type) {
        classes.putIfAbsent(type.getTypeName(), type);
    }

    private @Nullable Class<?> listed(String name) {
        return classes.getOrDefault(name, ALWAYS.get(name));
    }

    boolean mayHaveSubclassOf(Class<?> type) {
        if (Classes.isConcrete(type)) {
            return false;
        }
        return !prefixes.isEmpty()
                || Stream.concat(classes.values().stream(), ALWAYS.values().stream())
                        .anyMatch(known -> Classes.isConcrete(known) && type.isAssignableFrom(known));
    }

    /** Whether the class is declared or listed itself, rather than through its package. */
    boolean names(Class<?> type) {
        return listed(type.getTypeName()) == type;
    }

    /** Returns the name to write for a class that is written by its fields, or throws {@link UncacheableValueException}. */
    Name nameOf(Class<?> actual, DeclaredType declared) {
        if (!actual.isEnum() && !actual.isArray()) {
            UnsafeClasses.checkWritableByFields(actual);
        }
        Class<?> found = find(actual.getTypeName(), declared.raw(), 0);
        if (found == null && durable) {
            throw new UncacheableValueException("It holds a " + actual.getTypeName() + " where its type declares "
                    + declared + ". Declare that class, or seal the type.");
        }
        if (found == null) {
            checkHoldsNoResource(actual);
            learn(actual);
        } else if (found != actual) {
            throw reloaded(actual);
        }
        return new Name(actual.getTypeName(), shapeOf(actual));
    }

    /** A copy of a client or a cursor would have no connection behind it. */
    private static void checkHoldsNoResource(Class<?> type) {
        if (AutoCloseable.class.isAssignableFrom(type) && !Serializable.class.isAssignableFrom(type)) {
            throw UncacheableValueException.unencodable(type, "it holds a resource that must be closed");
        }
    }

    /** Lets entries name a class that one of this node's values holds, or throws {@link UncacheableValueException}. */
    void learn(Class<?> type) {
        if (learned.get(type.getTypeName()) == type) {
            return;
        }
        if (type.isArray()) {
            learn(type.componentType());
            return;
        }
        UnsafeClasses.whyUnsafe(type).ifPresent(reason -> {
            throw UncacheableValueException.unencodable(type, reason);
        });
        checkNotReloaded(type);
        if (learned.size() >= MAX_LEARNED) {
            throw new UncacheableValueException(
                    "The cache's values have held more than " + MAX_LEARNED + " classes. Use several caches.");
        }
        if (learned.computeIfAbsent(type.getTypeName(), name -> type) != type) {
            throw reloaded(type);
        }
    }

    /** Returns the class that a serialized part names, or throws {@link UndecodableValueException}. */
    Class<?> serializedClassOf(String name) {
        Class<?> found = learned.getOrDefault(name, serializable.get(name));
        if (found == null) {
            found = find(name, Object.class, 0);
            // A package never opens the JDK's classes, however wide it is.
            if (found == null || (Classes.isJdk(found) && !found.isArray() && !names(found))) {
                found = jdkCollectionNamed(name);
            }
            if (found == null || UnsafeClasses.whyUnsafe(found).isPresent()) {
                throw new UndecodableValueException("it names a class that is not allowed");
            }
            serializable.put(name, found);
        }
        return found;
    }

    /** The JDK's collections are always allowed, since the compact format can create them in any cache too. */
    private static @Nullable Class<?> jdkCollectionNamed(String name) {
        if (SERIAL_PROXIES.contains(name)) {
            return load(name, null);
        }
        Class<?> type = JDK_COLLECTION.matcher(name).matches() ? load(name, null) : null;
        return type != null && Elements.isCollectionOrMap(type) ? type : null;
    }

    void checkNotReloaded(Class<?> actual) {
        if (classes.getOrDefault(actual.getTypeName(), actual) != actual) {
            throw reloaded(actual);
        }
    }

    private static UncacheableValueException reloaded(Class<?> type) {
        return new UncacheableValueException(type.getTypeName()
                + " comes from another class loader than the one the cache was built with. Build the cache again.");
    }

    /** Returns the class that an entry names, or throws {@link UndecodableValueException}. */
    Class<?> classOf(Name name, DeclaredType declared) {
        Class<?> found = find(name.className(), declared.raw(), 0);
        if (found == null || !Classes.isConcrete(found) || !declared.raw().isAssignableFrom(found)) {
            throw new UndecodableValueException("it names a class that is not allowed as a " + declared);
        }
        if (shapeOf(found) != name.shape()) {
            throw new UndecodableValueException("it holds another version of " + found.getTypeName());
        }
        return found;
    }

    private int shapeOf(Class<?> type) {
        return durable ? 0 : Fingerprints.of(TypeGraph.of(DeclaredType.of(type)), BinaryCodec.FORMAT);
    }

    private @Nullable Class<?> find(String name, Class<?> declared, int dimensions) {
        Class<?> known = learned.getOrDefault(name, listed(name));
        if (known != null || name.length() > MAX_NAME_LENGTH || dimensions > MAX_DIMENSIONS) {
            return known;
        }
        if (name.endsWith("[]")) {
            Class<?> component = find(name.substring(0, name.length() - 2), Object.class, dimensions + 1);
            return component == null ? null : component.arrayType();
        }
        if (prefixes.stream().noneMatch(name::startsWith)) {
            return null;
        }
        Class<?> inContext = load(name, contextLoader);
        return inContext != null && declared.isAssignableFrom(inContext)
                ? inContext
                : load(name, declared.getClassLoader());
    }

    private static @Nullable Class<?> load(String name, @Nullable ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }
}
