package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.CodecException;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Degradation;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers with the last known value or the fallback when a read fails or is slow. */
public final class FallbackReader<K, V> implements Reader<K, V> {
    private static final Logger log = LoggerFactory.getLogger(FallbackReader.class);

    private final String name;
    private final Degradation<K, V> settings;
    private final CacheGroup group;
    private final LocalCopies<V> local;
    private final Clock clock;
    private final Timer timer;
    private final Reader<K, V> next;

    public FallbackReader(
            CacheSettings<K, V> cache,
            CacheGroup group,
            LocalCopies<V> local,
            Clock clock,
            Timer timer,
            Reader<K, V> next) {
        this.group = group;
        this.local = local;
        this.clock = clock;
        this.timer = timer;
        this.next = next;
        name = cache.name();
        settings = cache.degradation();
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        Duration after = settings.fallbackAfter();
        // A blocking call's read goes on only as long as its caller stays.
        if (after == null || call.isBlocking()) {
            return recovering(next.read(call, batch, request), call, request);
        }
        long left = call.startedAt + after.toNanos() - clock.now();
        // A key of getAll whose turn came late does not load: the turns before it ended early, so all would run at
        // once.
        Answer<V> overdue = left <= 0 && batch.tookTurns() ? backup(request) : null;
        if (overdue != null) {
            group.counters().count(Counter.MISSES);
            return completedFuture(overdue);
        }
        CompletableFuture<Answer<V>> read = next.read(call, batch, request);
        return call.resume(timer.until(read, left)).thenCompose(woken -> {
            Answer<V> backup = read.isDone() ? null : backup(request);
            return backup == null ? recovering(read, call, request) : completedFuture(backup);
        });
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return next.peek(call, request);
    }

    private CompletableFuture<Answer<V>> recovering(CompletableFuture<Answer<V>> read, Call call, Request<K> request) {
        return read.exceptionallyCompose(thrown -> {
            Throwable failure = Futures.causeOf(thrown);
            // These are faults of the program or wishes of the caller, which a backup would only hide.
            boolean beyondHelp = failure instanceof Error
                    || failure instanceof CodecException
                    || failure instanceof RecursiveLoadException
                    || call.wasInterrupted(failure);
            Answer<V> backup = beyondHelp ? null : backup(request);
            if (backup == null) {
                return failedFuture(failure);
            }
            log.debug(
                    "Cache '{}' answers with a backup after a {}",
                    name,
                    failure.getClass().getName());
            return completedFuture(backup);
        });
    }

    private @Nullable Answer<V> backup(Request<K> request) {
        Copy<V> stale = settings.servesStale() && group.mode() == Mode.NORMAL
                ? local.backup(request.identity(), settings.serveStaleFor())
                : null;
        if (stale != null) {
            group.counters().count(Counter.STALE_ANSWERS);
            return new Answer<>(stale.value(), Answer.Origin.STALE);
        }
        if (settings.fallback() == null) {
            return null;
        }
        group.counters().count(Counter.FALLBACK_ANSWERS);
        return new Answer<>(settings.fallback().apply(request.key()), Answer.Origin.FALLBACK);
    }
}
