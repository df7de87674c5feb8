package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.outage.CacheWitness;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.write.OpenWrites;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fast path of every read of one cache. */
public final class LocalReader<K, V> {
    /** A window that asks for copies from the far future, so that none answers. */
    private static final long SHUT = Clock.NEVER;

    private final CacheSettings<K, V> settings;
    private final CacheKeys<K> keys;
    private final CacheGroup group;
    private final LocalCopies<V> local;
    private final Suspects suspects;
    private final @Nullable CacheWitness<V> witness;
    private final OpenWrites writes;
    private final RunningLoads running;
    private final Clock clock;
    private final List<ReadListener<K, V>> listeners;
    private final LongAdder hits;
    private final boolean hasListeners;
    private final HotKeys<K> hotKeys = new HotKeys<>();

    /** W, or {@link #SHUT} while the kill switch is thrown. That way a hit has no mode to check. */
    private volatile long window;

    public LocalReader(
            CacheSettings<K, V> settings,
            CacheKeys<K> keys,
            CacheGroup group,
            LocalCopies<V> local,
            Suspects suspects,
            @Nullable CacheWitness<V> witness,
            OpenWrites writes,
            RunningLoads running,
            Clock clock,
            List<ReadListener<K, V>> listeners) {
        this.settings = settings;
        this.keys = keys;
        this.group = group;
        this.local = local;
        this.suspects = suspects;
        this.witness = witness;
        this.writes = writes;
        this.running = running;
        this.clock = clock;
        this.listeners = listeners;
        hits = group.counters().of(Counter.LOCAL_HITS);
        hasListeners = !listeners.isEmpty();
        group.onMode(
                mode -> window = mode == Mode.NORMAL ? settings.maxStaleness().toNanos() : SHUT);
    }

    /**
     * Returns the local copy that answers a read, if there is one. The loader comes in two parts so that a hit need not wrap
     * it; {@code asSource} may return null if the read does not load.
     */
    public <L> @Nullable Copy<V> hit(K key, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        // First, since reading the clock waits for all earlier work, and later work can overlap it.
        long now = clock.now();
        Object identity = keys.identityOf(key);
        Copy<V> copy = local.find(identity);
        hotKeys.sample(key, identity, now);
        RunningLoad outer = running.current();
        long oldest = Call.oldest(now, window, outer);
        if (copy == null
                || !(local.stillAnswers(copy, now, oldest) || check(identity, copy, now, oldest, loader, asSource))
                || writes.isWriting(group, identity, copy.generations())) {
            return null;
        }
        Dependent.passUp(outer != null ? outer.tracked : running.handoffs.findForHit(), settings, copy);
        if (hasListeners) {
            tell(key, copy, now, loader, asSource);
        } else {
            // Only a cache with a grace time has stale hits, and its refresher is a listener.
            hits.increment();
        }
        return copy;
    }

    /** For a read whose loader may only reload a suspect entry, and so is not for the listeners to run. */
    public @Nullable Copy<V> hitUnlessChosen(K key) {
        Copy<V> copy = hit(key, key, noLoader -> null);
        Object identity = keys.identityOf(key);
        return copy != null && suspects.includes(identity, copy) && suspects.choose(identity) ? null : copy;
    }

    /** A suspect copy whose turn has come is no hit, so that the read goes on to the {@link SuspectReader}. */
    private <L> boolean check(
            Object identity,
            Copy<V> copy,
            long now,
            long oldest,
            L loader,
            Function<L, @Nullable Source<K, V>> asSource) {
        return (local.check(identity, copy, now, oldest)
                        || (witness != null && witness.check(identity, copy, now, oldest)))
                && !(suspects.includes(identity, copy) && asSource.apply(loader) != null && suspects.choose(identity));
    }

    /** Returns whether the read should go on to the {@link SuspectReader}, though Redis has just answered it. */
    boolean choosesToReload(Call call, Request<K> request) {
        return suspects.isChosen(call, request);
    }

    private <L> void tell(K key, Copy<V> copy, long now, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        Answer.Origin origin = copy.originAt(now);
        group.counters().countHit(Counter.LOCAL_HITS, origin);
        for (int i = 0; i < listeners.size(); i++) {
            listeners.get(i).onLocalHit(key, copy, now, loader, asSource);
        }
        if (origin == Answer.Origin.STALE) {
            RunningLoad outer = running.current();
            if (outer != null) {
                outer.taint(Answer.Origin.STALE);
            }
        }
    }

    Request<K> missed(Request<K> request, Source<K, V> source) {
        Request<K> heard = request;
        for (ReadListener<K, V> listener : listeners) {
            heard = listener.onLocalMiss(heard, source);
        }
        return heard;
    }

    /** Reads the clock only if the copy may be in its grace time. */
    public Answer<V> answerWith(Copy<V> copy) {
        return new Answer<>(copy.value(), hasListeners ? copy.originAt(clock.now()) : Answer.Origin.CURRENT);
    }

    public Map<K, Double> hotKeys(int limit) {
        return hotKeys.top(limit, clock.now(), keys::identityOf);
    }

    public double readsPerSecond() {
        return hotKeys.rate(clock.now());
    }

    /** Returns the rate of each sampled key by its text, and touches no key. */
    public Map<String, Double> readsPerSecondByKey() {
        Map<String, Double> byText = new HashMap<>();
        hotKeys.rates(clock.now())
                .forEach((identity, rate) -> byText.merge(keys.textOfIdentity(identity), rate, Double::sum));
        return byText;
    }
}
