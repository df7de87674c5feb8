package dev.seawall.internal.node;

import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.filter.FilterSettings;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.write.Deliveries;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The caches that one node has built, by name. */
public final class Caches {
    private final CacheWiring wiring;
    private final Modes modes;
    private final Map<String, NamedCache> byName = new ConcurrentHashMap<>();

    /** Guarded by this object's lock. */
    private final List<Consumer<NamedCache>> listeners = new ArrayList<>();

    Caches(CacheWiring wiring, Modes modes) {
        this.wiring = wiring;
        this.modes = modes;
        modes.onChange(() -> byName.values().forEach(cache -> cache.follow(modes)));
    }

    public <K, V> CacheParts<K, V> register(
            CacheSettings<K, V> settings,
            KeyFormat<K> keys,
            ValueFormat<V> values,
            @Nullable FilterSettings<K> keyFilter) {
        CacheParts<K, V> parts;
        List<Consumer<NamedCache>> toTell;
        synchronized (this) {
            NamedCache known = byName.get(settings.name());
            NamedCache named = known != null ? known : wiring.newName(settings);
            parts = wiring.wire(named, settings, keys, values, keyFilter);
            byName.put(settings.name(), named);
            named.follow(modes);
            toTell = known == null ? List.copyOf(listeners) : List.of();
        }
        toTell.forEach(listener -> listener.accept(parts.named()));
        return parts;
    }

    public synchronized SortedMap<String, NamedCache> byName() {
        return new TreeMap<>(byName);
    }

    public @Nullable NamedCache find(String name) {
        return byName.get(name);
    }

    /** Calls a listener once for each name: now for those that exist, and later for those that are built. */
    public void forEvery(Consumer<NamedCache> listener) {
        Collection<NamedCache> earlier;
        synchronized (this) {
            listeners.add(listener);
            earlier = byName().values();
        }
        earlier.forEach(listener);
    }

    void forgetAll() {
        byName.values().forEach(cache -> cache.group.forgetAll());
    }

    Deliveries.@Nullable Target targetOf(String cache) {
        NamedCache named = byName.get(cache);
        return named == null
                ? null
                : new Deliveries.Target(named.group.generation(), named.filterStore, named.group::forgetAll);
    }
}
