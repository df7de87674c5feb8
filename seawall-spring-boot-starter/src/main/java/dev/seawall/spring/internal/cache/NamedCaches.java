package dev.seawall.spring.internal.cache;

import dev.seawall.Seawall;
import dev.seawall.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;

/** The caches that Seawall serves in one application, whichever manager hands them out. */
public final class NamedCaches {
    private final Supplier<Seawall> nodeBean;
    private final Transactions transactions;
    private final RollbackTracker rollbacks;
    private final BiFunction<Seawall, String, CacheDefinition> definitions;
    private final Map<String, NamedCache> byName = new ConcurrentHashMap<>();
    private final NavigableSet<String> names = new ConcurrentSkipListSet<>();
    private volatile Map<String, Set<ValueType>> declaredTypes = Map.of();
    private volatile @Nullable Seawall node;

    /** @param nodeBean is asked only when a cache is wanted, since it connects to Redis */
    public NamedCaches(
            Supplier<Seawall> nodeBean,
            Transactions transactions,
            RollbackTracker rollbacks,
            BiFunction<Seawall, String, CacheDefinition> definitions) {
        this.nodeBean = nodeBean;
        this.transactions = transactions;
        this.rollbacks = rollbacks;
        this.definitions = definitions;
    }

    /** Returns false while the application has wanted nothing of Seawall's caches. */
    public boolean isInUse() {
        return node != null;
    }

    public Seawall seawall() {
        Seawall known = node;
        if (known == null) {
            known = nodeBean.get();
            node = known;
        }
        return known;
    }

    public NamedCache named(String name) {
        NamedCache known = byName.get(name);
        if (known != null) {
            return known;
        }
        Seawall seawall = seawall();
        return register(name, () -> definitions.apply(seawall, name));
    }

    /** Returns a cache that the application's manager has defined, in answer to the name that it was asked for. */
    public NamedCache adopt(String name, String asked, Function<Seawall, CacheDefinition> definition) {
        Seawall seawall = seawall();
        Supplier<CacheDefinition> own = () -> definition.apply(seawall);
        NamedCache cache = new NamedCache(register(name, own), own);
        declaredTypes.getOrDefault(asked, Set.of()).forEach(cache::view);
        return cache;
    }

    private NamedCache register(String name, Supplier<CacheDefinition> definition) {
        Seawall seawall = seawall();
        NamedCache cache = byName.computeIfAbsent(
                name, first -> new NamedCache(name, seawall, transactions, rollbacks, definition));
        names.add(name);
        return cache;
    }

    /** Takes the types that methods store under each name, for the caches that a manager derives from it later. */
    public void declare(Map<String, Set<ValueType>> types) {
        declaredTypes = Map.copyOf(types);
    }

    @Nullable
    NamedCache find(String name) {
        return byName.get(name);
    }

    NavigableSet<String> names() {
        return names;
    }

    /**
     * Returns Seawall's cache if the given one only stands for it, and otherwise the given one. Seawall follows
     * transactions itself, so a decorator that waits for the commit adds nothing. Any other may change the keys, and stays.
     */
    public static Cache unwrap(Cache cache) {
        Cache inner = undecorated(cache);
        return inner instanceof CacheHandle handle ? handle.cache() : inner instanceof NamedCache ? inner : cache;
    }

    private static Cache undecorated(Cache cache) {
        return cache.getClass() == TransactionAwareCacheDecorator.class
                ? undecorated(((TransactionAwareCacheDecorator) cache).getTargetCache())
                : cache;
    }

    /** Returns the caches that an annotation acts on, given those that its resolver found. */
    public static Collection<? extends Cache> targetsOf(Collection<? extends Cache> resolved, boolean clears) {
        for (Cache any : resolved) {
            if (!(any instanceof NamedCache)) {
                List<Cache> targets = new ArrayList<>(resolved.size());
                for (Cache cache : resolved) {
                    targets.add(unwrap(cache));
                    if (clears && undecorated(cache) instanceof CacheHandle handle) {
                        targets.addAll(handle.nested());
                    }
                }
                return targets;
            }
        }
        return resolved;
    }
}
