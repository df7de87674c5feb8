package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The classes that no entry may hold, even if a loader returned one: bytes in Redis could make them run any code. */
final class UnsafeClasses {
    /** The names of supertypes, or their beginnings. Most are not in every application, so they are not linked. */
    private static final List<String> LOAD_CODE = List.of(
            "java.lang.ClassLoader",
            "java.lang.invoke.",
            "java.beans.EventHandler",
            "java.rmi.Remote",
            "java.rmi.server.",
            "javax.management.BadAttributeValueExpException",
            "javax.management.remote.",
            "javax.naming.Reference",
            "javax.script.",
            "javax.sql.rowset.JdbcRowSet",
            "javax.xml.transform.Templates",
            "groovy.lang.Closure",
            "org.apache.commons.beanutils.BeanComparator",
            "org.apache.commons.collections.functors.In",
            "org.apache.commons.collections4.functors.In",
            "org.springframework.beans.factory.BeanFactory",
            // These read a stream of their own, which no filter of Seawall's sees.
            "java.rmi.MarshalledObject",
            "java.security.SignedObject",
            "javax.crypto.SealedObject");

    /** What Hibernate and MyBatis write in place of an object that they have not loaded whole. */
    private static final List<String> UNLOADED = List.of(
            "org.hibernate.proxy.AbstractSerializableProxy",
            "org.apache.ibatis.executor.loader.AbstractSerialStateHolder");

    private static final Pattern GENERATED =
            Pattern.compile("CGLIB\\$\\$|\\$\\$_jvst|\\$ByteBuddy\\$|\\$MockitoMock\\$|_ClientProxy$");

    private UnsafeClasses() {}

    static void checkWritableByFields(Class<?> type) {
        whyUnsafe(type).or(() -> Classes.whyOpaque(type)).ifPresent(reason -> {
            throw UncacheableValueException.unencodable(type, reason);
        });
    }

    static Optional<String> whyUnsafe(Class<?> type) {
        if (type.isHidden() || type == SerializedLambda.class) {
            return Optional.of("it is a lambda");
        }
        if (Proxy.class.isAssignableFrom(type)
                || GENERATED.matcher(type.getName()).find()) {
            return Optional.of("it is a dynamic proxy");
        }
        if (isAnyOf(UNLOADED, type)) {
            return Optional.of("it stands for an association that has not been loaded");
        }
        return isAnyOf(LOAD_CODE, type) ? Optional.of("reading it can load code") : Optional.empty();
    }

    private static boolean isAnyOf(List<String> names, Class<?> type) {
        return Classes.supertypes(type).anyMatch(supertype -> names.stream().anyMatch(supertype.getName()::startsWith));
    }
}
