package dev.seawall.internal.cache;

import dev.seawall.UncacheableValue;
import dev.seawall.internal.entry.Lifetimes;
import dev.seawall.internal.gate.GateChoice;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a cache's builder settled on, apart from its types, its loaders and its key filter. */
public record CacheSettings<K, V>(
        String name,
        Expiry<K, V> expiry,
        boolean strong,
        Duration maxStaleness,
        Duration replicaLag,
        Duration maxLoadTime,
        long maxLocalBytes,
        boolean shareValues,
        @Nullable Consumer<UncacheableValue> onUncacheable,
        Predicate<? super K> validKeys,
        @Nullable Function<? super K, ? extends Collection<String>> tags,
        boolean requiresValueTags,
        boolean tracksSql,
        boolean singleThreadedLoads,
        UnaryOperator<Runnable> refreshContext,
        GateChoice gate,
        Predicate<Throwable> breakOn,
        Degradation<K, V> degradation,
        Audit<V> audit,
        Lifetimes lifetimes) {
    public static final Duration SHORTEST_TOMBSTONE = Duration.ofSeconds(5);

    public static Lifetimes lifetimesOf(
            Duration serveStaleFor, Duration grace, Duration replicaLag, Duration maxLoadTime) {
        return new Lifetimes(
                Collections.max(List.of(serveStaleFor, grace)),
                Collections.max(List.of(SHORTEST_TOMBSTONE, replicaLag.multipliedBy(2))),
                maxLoadTime);
    }
}
