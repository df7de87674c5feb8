package dev.seawall.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.Invalidation;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Invalidations whose sender has a durable copy, and tries again. So none is queued here. Those that Redis confirms go
 * into the journal like any write, because the sender then forgets them, and a failover may still lose them.
 */
public final class Deliveries {
    private static final int MAX_FOREIGN_CACHES = 1000;

    private final Redis redis;
    private final Journal journal;
    private final Generations generations;
    private final Tags tags;
    private final Threads threads;
    private final Tokens tokens;
    private final Keyspace keyspace;
    private final Clock clock;
    private final Function<String, @Nullable Target> defined;
    private final Cache<String, Target> foreign;

    /** A cache, which this node may not define. */
    public record Target(CacheGeneration generation, FilterStore filter, Runnable forgetAll) {}

    public Deliveries(
            Redis redis,
            Journal journal,
            Generations generations,
            Tags tags,
            Threads threads,
            Tokens tokens,
            Clock clock,
            Keyspace keyspace,
            Function<String, @Nullable Target> defined) {
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.tags = tags;
        this.threads = threads;
        this.tokens = tokens;
        this.clock = clock;
        this.keyspace = keyspace;
        this.defined = defined;
        foreign = Caffeine.newBuilder()
                .maximumSize(MAX_FOREIGN_CACHES)
                .executor(threads.sweeper())
                .<String, Target>evictionListener((name, target, cause) ->
                        generations.unfollow(requireNonNull(target).generation()))
                .build();
    }

    public CompletableFuture<Void> deliver(Collection<Invalidation> invalidations) {
        threads.ensureOpen();
        List<CompletableFuture<Boolean>> parts = new ArrayList<>();
        invalidations.stream()
                .distinct()
                .collect(groupingBy(Invalidation::kind))
                .forEach((kind, alike) -> parts.add(
                        switch (kind) {
                            case KEY -> evict(alike);
                            case TAG -> Futures.inWindows(alike, tag -> invalidateTag(tag.name()));
                            case CACHE -> Futures.inWindows(alike, cache -> clear(cache.name()));
                        }));
        return Futures.allTrue(parts).thenAccept(confirmed -> {
            if (!confirmed) {
                throw redis.unavailable();
            }
        });
    }

    private CompletableFuture<Boolean> evict(List<Invalidation> keys) {
        List<CompletableFuture<Boolean>> caches = new ArrayList<>();
        keys.stream()
                .collect(groupingBy(Invalidation::name))
                .forEach((cache, own) -> caches.add(evict(
                        cache,
                        own.stream().map(key -> requireNonNull(key.keyText())).toList())));
        return Futures.allTrue(caches);
    }

    private CompletableFuture<Boolean> evict(String cache, List<String> keyTexts) {
        Target target = targetOf(cache);
        String prefix = keyspace.prefixOf(cache);
        List<String> keys = keyTexts.stream().map(prefix::concat).toList();
        return target.filter()
                .offer(keyTexts, () -> invalidateEntries(target.generation(), keys))
                .thenCompose(confirmed -> confirmed ? awaitPushes(keys) : completedFuture(false));
    }

    /** Needs a recent view of the generations, which tells how long the cache's readers want its tombstones kept. */
    private CompletableFuture<Boolean> invalidateEntries(CacheGeneration cache, List<String> keys) {
        Duration tombstone = Collections.max(List.of(CacheSettings.SHORTEST_TOMBSTONE, cache.declaredTombstone()));
        long noMark = tokens.next();
        return Futures.inWindows(keys, key -> journal.offer(Marks.end(key, cache, noMark, tombstone)));
    }

    /** A key's text does not lead to its local copy. Redis's push does, and comes before the reply to any later command. */
    private CompletableFuture<Boolean> awaitPushes(List<String> keys) {
        List<CompletableFuture<Reply>> replies = redis.links().stream()
                .flatMap(link -> keys.stream()
                        .filter(key -> link.owns(redis.slotOf(key)))
                        .limit(1)
                        .map(key -> link.send(Command.get(key))))
                .toList();
        return Futures.settled(Futures.all(replies)).thenApply(pushed -> true);
    }

    private CompletableFuture<Boolean> invalidateTag(String name) {
        Tag tag = tags.named(name);
        return journal.offer(tag.notice()).whenComplete((confirmed, failure) -> tag.noteLocalWrite());
    }

    private CompletableFuture<Boolean> clear(String cache) {
        Target target = targetOf(cache);
        return journal.offer(generations.clearOf(target.generation())).thenApply(confirmed -> {
            if (confirmed) {
                target.forgetAll().run();
            }
            return confirmed;
        });
    }

    private Target targetOf(String cache) {
        Target own = defined.apply(cache);
        if (own != null) {
            return own;
        }
        return foreign.get(cache, name -> {
            CacheGeneration generation = generations.follow(name);
            return new Target(generation, new FilterStore(generation, keyspace, redis, journal, clock), () -> {});
        });
    }
}
