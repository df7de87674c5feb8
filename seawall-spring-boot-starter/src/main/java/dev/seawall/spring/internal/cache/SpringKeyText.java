package dev.seawall.spring.internal.cache;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConversionService;
import org.springframework.format.support.DefaultFormattingConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/**
 * The text that Spring's Redis cache gives a key: what a converter makes of it, or else its {@code toString}.
 *
 * @param onDifference is run before a key gets another text in Seawall
 */
public record SpringKeyText(ConversionService converters, Runnable onDifference) {
    public static final SpringKeyText DEFAULT = new SpringKeyText(new DefaultFormattingConversionService());

    public SpringKeyText(ConversionService converters) {
        this(converters, () -> {});
    }

    void noteDifference() {
        onDifference.run();
    }

    /** Returns null for a key that Spring refuses. */
    @Nullable
    String of(@Nullable Object key) {
        if (key == null || key instanceof String || key instanceof SimpleKey) {
            return key == null ? null : key.toString();
        }
        if (!converters.canConvert(key.getClass(), String.class)) {
            return ClassUtils.getMethod(key.getClass(), "toString").getDeclaringClass() == Object.class
                    ? null
                    : key.toString();
        }
        try {
            return converters.convert(key, String.class);
        } catch (ConversionFailedException ofAnElement) {
            return key instanceof Collection || key.getClass().isArray() ? ofElements(key) : null;
        }
    }

    private @Nullable String ofElements(Object sequence) {
        Stream<?> elements = sequence instanceof Collection<?> collection
                ? collection.stream()
                : Arrays.stream(ObjectUtils.toObjectArray(sequence));
        List<@Nullable String> texts = elements.map(this::of).toList();
        return texts.contains(null) ? null : "[" + String.join(",", texts) + "]";
    }
}
