package dev.seawall.spring.internal.cache;

import dev.seawall.Seawall;
import dev.seawall.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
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
        return byName.computeIfAbsent(
                name,
                first ->
                        new NamedCache(name, seawall, transactions, rollbacks, () -> definitions.apply(seawall, name)));
    }

    /**
     * Returns Seawall's cache if the given one only stands for it, and otherwise the given one. Seawall follows
     * transactions itself, so a decorator that waits for the commit adds nothing. Any other may change the keys, and stays.
     */
    public static Cache unwrap(Cache cache) {
        if (cache.getClass() == TransactionAwareCacheDecorator.class
                && unwrap(((TransactionAwareCacheDecorator) cache).getTargetCache()) instanceof NamedCache ours) {
            return ours;
        }
        return cache;
    }

    /** Returns the caches that an annotation acts on, given those that its resolver found. */
    public static Collection<? extends Cache> targetsOf(Collection<? extends Cache> resolved, boolean clears) {
        for (Cache any : resolved) {
            if (!(any instanceof NamedCache)) {
                List<Cache> targets = new ArrayList<>(resolved.size());
                for (Cache cache : resolved) {
                    targets.add(unwrap(cache));
                }
                return targets;
            }
        }
        return resolved;
    }
}
