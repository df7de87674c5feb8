package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ways in which a class that is not the JDK's takes part in its own serialization. */
final class SerialHooks {
    private static final Set<String> NAMES = Set.of(
            "writeObject", "readObject", "writeReplace", "readResolve", "writeExternal", "serialPersistentFields");

    private static final ClassValue<Set<String>> HOOKS = Classes.memoized(type -> Serializable.class.isAssignableFrom(
                            type)
                    && !Enum.class.isAssignableFrom(type)
            ? Classes.ownHierarchy(type).flatMap(SerialHooks::declaredBy).collect(Collectors.toSet())
            : Set.of());

    private SerialHooks() {}

    static boolean any(Class<?> type) {
        return !HOOKS.get(type).isEmpty();
    }

    /** Whether another object is written in its place, so that its fields are not what is stored. */
    static boolean replaces(Class<?> type) {
        return HOOKS.get(type).contains("writeReplace");
    }

    static boolean resolves(Class<?> type) {
        return HOOKS.get(type).contains("readResolve");
    }

    /** Returns the topmost class that gives this one a hook. */
    static Class<?> originOf(Class<?> type) {
        return Classes.ownHierarchy(type)
                .filter(owner -> declaredBy(owner).findAny().isPresent())
                .reduce(type, (lower, higher) -> higher);
    }

    static Stream<String> declaredBy(Class<?> owner) {
        Stream<Field> fields = Stream.of(owner.getDeclaredFields());
        return Stream.<Member>concat(Stream.of(owner.getDeclaredMethods()), fields)
                .map(Member::getName)
                .filter(NAMES::contains);
    }
}
