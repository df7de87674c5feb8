package dev.seawall.spring.internal.cache;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Recognizes the keys that their {@code toString} describes in full: the JDK's numbers, dates and the like, and id classes. */
final class Scalars {
    private static final ClassValue<Predicate<Object>> TESTS = new ClassValue<>() {
        @Override
        protected Predicate<Object> computeValue(Class<?> type) {
            return isScalarType(type) ? key -> true : printsItsOnlyField(type).or(parsesFromItsText(type));
        }
    };

    private Scalars() {}

    static boolean isScalar(Object key) {
        return TESTS.get(key.getClass()).test(key);
    }

    static boolean isScalarType(Class<?> type) {
        boolean ofJdk = type.getClassLoader() == null;
        return ofJdk
                && (type.getPackageName().equals("java.time")
                        || Stream.of(
                                        CharSequence.class,
                                        Number.class,
                                        Boolean.class,
                                        Character.class,
                                        UUID.class,
                                        URI.class,
                                        Locale.class,
                                        Currency.class)
                                .anyMatch(scalar -> scalar.isAssignableFrom(type)));
    }

    /** An id class around one scalar, which prints as that scalar. */
    private static Predicate<Object> printsItsOnlyField(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(type, fields::add, field -> !Modifier.isStatic(field.getModifiers()));
        if (fields.size() != 1
                || !isScalarType(
                        ClassUtils.resolvePrimitiveIfNecessary(fields.get(0).getType()))
                || !fields.get(0).trySetAccessible()) {
            return key -> false;
        }
        return key -> {
            Object scalar = ReflectionUtils.getField(fields.get(0), key);
            return scalar != null && scalar.toString().equals(key.toString());
        };
    }

    /** An id class with a factory or a constructor that gives an equal instance back from the text. */
    private static Predicate<Object> parsesFromItsText(Class<?> type) {
        ConversionService parsers = DefaultConversionService.getSharedInstance();
        if (type.getClassLoader() == null || !parsers.canConvert(String.class, type)) {
            return key -> false;
        }
        return key -> {
            try {
                return key.equals(parsers.convert(key.toString(), type));
            } catch (ConversionException notItsText) {
                return false;
            }
        };
    }
}
