package dev.seawall.internal.value;

import dev.seawall.CodecException;
import dev.seawall.internal.type.Classes;
import dev.seawall.internal.type.DeclaredType;
import dev.seawall.internal.type.TypeGraph;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The classes that an entry may name. No other name reaches a class loader. */
final class AllowList {
    /** A class as an entry names it. The shape makes an entry from another version of the class a miss. */
    record Name(String className, int shape) {}

    private static final int MAX_NAME_LENGTH = 1024;
    private static final int MAX_DIMENSIONS = 8;

    /** Harmless in any cache, as enums or as the components of arrays. */
    private static final List<Class<?>> ALWAYS =
            List.of(DayOfWeek.class, Month.class, Object.class, Number.class, List.class, Set.class, Map.class);

    private final Map<String, Class<?>> classes = new HashMap<>();
    private final List<String> prefixes;
    private final boolean checksShapes;
    private final @Nullable ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();

    AllowList(DeclaredType root, ValueSettings settings, boolean checksShapes) {
        this.checksShapes = checksShapes;
        prefixes = settings.allowedPackages().stream().map(name -> name + ".").toList();
        TypeGraph.of(root, settings.allowedClasses()).classes().forEach(this::add);
        ALWAYS.forEach(this::add);
        Scalar.ALL.forEach(scalar -> add(scalar.type()));
    }

    private void add(Class<?> type) {
        classes.putIfAbsent(type.getTypeName(), type);
    }

    boolean mayHaveSubclassOf(Class<?> type) {
        if (Classes.isConcrete(type)) {
            return false;
        }
        return !prefixes.isEmpty()
                || classes.values().stream()
                        .anyMatch(known -> Classes.isConcrete(known) && type.isAssignableFrom(known));
    }

    /** Whether the class is declared or listed itself, rather than through its package. */
    boolean names(Class<?> type) {
        return classes.get(type.getTypeName()) == type;
    }

    /** Returns the name to write for a class, or throws {@link CodecException} if it is not allowed. */
    Name nameOf(Class<?> actual, DeclaredType declared) {
        if (!actual.isEnum() && !actual.isArray()) {
            Classes.whyOpaque(actual).ifPresent(reason -> {
                throw Schema.unencodable(actual, reason);
            });
        }
        Class<?> found = find(actual.getTypeName(), declared.raw(), 0);
        if (found == null) {
            throw new CodecException("The value holds a " + actual.getTypeName() + " where its type declares "
                    + declared + ". Allow that class with allowTypes(Class...) or allowPackages(String...).");
        }
        if (found != actual) {
            throw reloaded(actual);
        }
        return new Name(actual.getTypeName(), shapeOf(actual));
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
        return checksShapes ? TypeGraph.of(DeclaredType.of(type)).fingerprint(BinaryCodec.FORMAT) : 0;
    }

    private @Nullable Class<?> find(String name, Class<?> declared, int dimensions) {
        Class<?> known = classes.get(name);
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
