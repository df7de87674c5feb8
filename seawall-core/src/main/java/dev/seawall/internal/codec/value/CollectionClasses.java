package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells when one collection or map can stand for another. */
final class CollectionClasses {
    private static final List<Class<?>> KINDS =
            List.of(List.class, Set.class, SortedSet.class, SortedMap.class, LinkedHashSet.class, LinkedHashMap.class);

    /** The JDK's classes that differ from a plain collection only in what they refuse. */
    private static final Pattern RESTRICTED = Pattern.compile(
            "java\\.util\\.(ImmutableCollections|Arrays|Collections(?=\\$(Empty|Singleton|Unmodifiable|Copies)))\\$.*");

    private static final ClassValue<Boolean> IS_VIEW = Classes.memoized(type -> Elements.isCollectionOrMap(type)
            && isOnlyItsElements(type)
            && Classes.properties(type).stream()
                    .map(Property::field)
                    .anyMatch(field -> field.isSynthetic() || isFunction(field.getType())));

    private static final ClassValue<Boolean> IS_ONLY_ITS_ELEMENTS =
            Classes.memoized(CollectionClasses::showsOnlyElements);

    private CollectionClasses() {}

    /**
     * Whether a library's collection only shows what other objects hold, as the result of {@code Lists.transform} does.
     * It is stored by its elements, since its fields lead to a lambda or to whatever created it.
     */
    static boolean isView(Class<?> type) {
        return IS_VIEW.get(type);
    }

    private static boolean isFunction(Class<?> type) {
        return Classes.supertypes(type).anyMatch(each -> each.isAnnotationPresent(FunctionalInterface.class))
                && !Comparator.class.isAssignableFrom(type);
    }

    /** Whether a caller could get nothing but the elements out of a library's collection, even by a cast. */
    static boolean isOnlyItsElements(Class<?> type) {
        return IS_ONLY_ITS_ELEMENTS.get(type);
    }

    /** Whether it is a library's collection that may be more than its elements. What Kotlin's buildList returns is not. */
    static boolean hasOwnState(Class<?> type) {
        return Elements.isCollectionOrMap(type)
                && !Classes.isJdk(type)
                && !isOnlyItsElements(type)
                && !type.getPackageName().equals("kotlin.collections.builders");
    }

    private static boolean showsOnlyElements(Class<?> type) {
        if (Classes.isJdk(type)) {
            return false;
        }
        List<Class<?>> own = Classes.ownHierarchy(type).toList();
        Class<?> base = Classes.jdkBaseOf(type);
        boolean addsToAnImplementation = base != Object.class
                && Classes.isConcrete(base)
                && (own.stream().anyMatch(owner -> hasMethods(owner))
                        || Classes.properties(type).stream()
                                .anyMatch(field -> !field.field().isSynthetic()));
        boolean hidesItsFields = Classes.properties(type).stream()
                .filter(field -> !field.isTransient())
                .allMatch(field -> !isNameable(field.field().getDeclaringClass()));
        boolean addsAnInterface = Classes.supertypes(type)
                .anyMatch(each -> each.isInterface() && !Classes.isJdk(each) && isNameable(each) && hasMethods(each));
        return (!isNameable(type) || Classes.properties(type).isEmpty())
                && hidesItsFields
                && !addsToAnImplementation
                && !mayAnswerForAbsentKeys(own)
                && !addsAnInterface;
    }

    /** A view of another map overrides both lookups. One that overrides only {@code get} may have a default. */
    private static boolean mayAnswerForAbsentKeys(List<Class<?>> own) {
        Set<String> methods = own.stream()
                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                .map(Method::getName)
                .collect(Collectors.toSet());
        return Map.class.isAssignableFrom(own.get(0)) && methods.contains("get") && !methods.contains("containsKey");
    }

    /** An application may well cast to a package-private class of its own, but hardly to a library's. */
    private static boolean isNameable(Class<?> type) {
        return Modifier.isPublic(type.getModifiers());
    }

    private static boolean hasMethods(Class<?> type) {
        return Stream.of(type.getDeclaredMethods()).anyMatch(method -> !method.isSynthetic());
    }

    /**
     * Whether a copy with the same elements and comparator would also answer every lookup as the original does.
     *
     * @param serialized whether the original's own serialization may have chosen the copy's class
     */
    static boolean behaveAlike(Object original, Object copy, boolean serialized) {
        Class<?> type = original.getClass();
        if (type == copy.getClass() && (isNameable(type) || (serialized && original instanceof HashMap))) {
            return serialized || hasHiddenState(original) == hasHiddenState(copy);
        }
        boolean classFits = type.isInstance(copy)
                || isView(type)
                || (Classes.isJdk(type)
                        ? serialized || isPlainButForRefusals(type)
                        : serialized && SerialHooks.replaces(type));
        return classFits
                && KINDS.stream().allMatch(kind -> !kind.isInstance(original) || kind.isInstance(copy))
                && findAlike(keysOf(original), keysOf(copy));
    }

    private static boolean isPlainButForRefusals(Class<?> type) {
        return Serializable.class.isAssignableFrom(type)
                ? RESTRICTED.matcher(type.getName()).matches()
                : !type.getPackageName().equals("java.util.concurrent");
    }

    /** Whether a field of a collection remembers one of the views that the JDK's interfaces ask for. */
    static boolean holdsView(Property field) {
        return Elements.isCollectionOrMap(field.field().getType())
                && Set.of("keySet", "values", "entrySet").contains(field.name());
    }

    /** Whether one of the JDK's common containers is more than its elements and its comparator. */
    static boolean hasHiddenState(Object container) {
        if (container instanceof Properties properties) {
            return !properties.keySet().containsAll(properties.stringPropertyNames());
        }
        return container.getClass() == LinkedHashMap.class && isAccessOrdered(container);
    }

    /** No method tells it, but a clone has the same order. */
    @SuppressWarnings("unchecked")
    private static boolean isAccessOrdered(Object map) {
        Map<Integer, Integer> clone = (Map<Integer, Integer>) ((LinkedHashMap<?, ?>) map).clone();
        clone.clear();
        clone.put(0, 0);
        clone.put(1, 1);
        clone.put(0, 0);
        return clone.keySet().iterator().next() == 1;
    }

    private static Set<?> keysOf(Object container) {
        return container instanceof Map<?, ?> map ? map.keySet() : container instanceof Set<?> set ? set : Set.of();
    }

    /** A view may hide a set that ignores case, or one that compares by identity. */
    private static boolean findAlike(Set<?> original, Set<?> copy) {
        return original.stream()
                .limit(8)
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .flatMap(key -> Stream.of(
                        new String(key.toCharArray()),
                        new String(key.toUpperCase(Locale.ROOT).toCharArray()),
                        new String(key.toLowerCase(Locale.ROOT).toCharArray())))
                .allMatch(key -> contains(original, key) == contains(copy, key));
    }

    /** A comparator of the application's may accept only its own kind of text. */
    private static boolean contains(Set<?> keys, String key) {
        try {
            return keys.contains(key);
        } catch (RuntimeException refused) {
            return false;
        }
    }
}
