package dev.seawall.spring.internal.cache;

import dev.seawall.UncacheableValue;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.util.ClassUtils;

/** Warns once of the values of one type that a cache cannot store, in the words of a Spring application. */
final class UncacheableLog implements Consumer<UncacheableValue> {
    private static final Logger log = LoggerFactory.getLogger(UncacheableLog.class);
    private static final int MAX_METHODS_NAMED = 3;

    private final String cache;
    private final AtomicBoolean warned = new AtomicBoolean();

    /**
     * When each method last returned a value. The log names the latest ones, since the value is encoded later, maybe on
     * another thread.
     */
    private final Map<Method, Long> returnedAt = new ConcurrentHashMap<>();

    UncacheableLog(String cache) {
        this.cache = cache;
    }

    void noteReturnOf(Method method) {
        if (!warned.get()) {
            returnedAt.put(method, System.nanoTime());
        }
    }

    @Override
    public void accept(UncacheableValue value) {
        Level level = warned.getAndSet(true) ? Level.DEBUG : Level.WARN;
        if (log.isEnabledForLevel(level)) {
            log.atLevel(level)
                    .log(
                            "Cache '{}' does not store a value from {}, because of {}. {}{}",
                            cache,
                            latestMethods(),
                            value.path(),
                            value.reason(),
                            value.option() == null ? "" : " The property is " + propertyOf(value.option()) + ".");
        }
    }

    private String latestMethods() {
        return Map.copyOf(returnedAt).entrySet().stream()
                .sorted(Map.Entry.<Method, Long>comparingByValue().reversed())
                .limit(MAX_METHODS_NAMED)
                .map(latest -> ClassUtils.getQualifiedMethodName(latest.getKey()))
                .reduce((one, other) -> one + " or " + other)
                .orElse("a call of its Cache interface");
    }

    private String propertyOf(String option) {
        String name = cache.matches("[a-z0-9-]+") ? "." + cache : "[" + cache + "]";
        return "seawall.caches" + name + "."
                + option.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
    }
}
