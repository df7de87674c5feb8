package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.outage.Outages;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * While Redis is away, answers a cache that serves stale values from the last known one, without a try at the database.
 * Now and then a read goes on and reloads its key instead. It does so itself, since a loader may need its caller's thread.
 */
public final class OutageReader<K, V> implements Reader<K, V> {
    /** A shorter silence is no outage, however narrow the cache's window. */
    private static final Duration SHORTEST_SILENCE = Duration.ofMillis(500);

    private final CacheGroup group;
    private final LocalCopies<V> local;
    private final Outages outages;
    private final ReloadPace pace;
    private final @Nullable Lane lane;
    private final Reader<K, V> next;
    private final Duration serveStaleFor;
    private final long silence;

    public OutageReader(
            CacheSettings<K, V> settings,
            CacheGroup group,
            LocalCopies<V> local,
            Outages outages,
            ReloadPace pace,
            @Nullable Lane lane,
            Reader<K, V> next) {
        this.group = group;
        this.local = local;
        this.outages = outages;
        this.pace = pace;
        this.lane = lane;
        this.next = next;
        serveStaleFor = settings.degradation().serveStaleFor();
        silence = Math.max(SHORTEST_SILENCE.toNanos(), settings.maxStaleness().toNanos() / 2);
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        Copy<V> last = lastKnown(call, request);
        if (last == null) {
            return next.read(call, batch, request);
        }
        // Until the link is given up, a reload would first wait for Redis's time-out.
        if (outages.isCutOff(request.address().redisKey(), last.generations())
                && pace.admits(request.address().redisKey().hashCode())
                && (lane == null || lane.hasSpareRoom())) {
            long begunAt = pace.begin();
            return next.read(call, batch, request).whenComplete((answer, failure) -> pace.end(begunAt));
        }
        group.counters().count(Counter.MISSES);
        group.counters().count(Counter.STALE_ANSWERS);
        return completedFuture(new Answer<>(last.value(), Answer.Origin.STALE));
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return lastKnown(call, request) == null ? next.peek(call, request) : completedFuture(new Probe.NotAsked<>());
    }

    /** A loader gets no stale value unasked, or what it makes of that could not be kept. */
    private @Nullable Copy<V> lastKnown(Call call, Request<K> request) {
        if (request.loadsAlone() || call.outer != null || group.mode() != Mode.NORMAL) {
            return null;
        }
        Copy<V> last = local.backup(request.identity(), serveStaleFor);
        return last != null && outages.affects(request.address().redisKey(), last.generations(), silence) ? last : null;
    }
}
