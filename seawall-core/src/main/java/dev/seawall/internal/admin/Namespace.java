package dev.seawall.internal.admin;

import dev.seawall.Invalidation;
import dev.seawall.Mode;
import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.generation.Window;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.WrittenCaches;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.write.Deliveries;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The protocol on one namespace. Every call blocks, or fails with a {@link RedisUnavailableException} that says why. */
public final class Namespace implements AutoCloseable {
    /** As {@code watches.lua} names them. */
    private static final String WATCH_FIELD = "s:";

    private final PassiveLinks links;
    private final Keyspace keyspace;
    private final Generations generations;
    private final Journal journal;
    private final Tags tags;
    private final Deliveries deliveries;

    /** The mode of the fleet, and that of each known cache. */
    public record Modes(Mode fleet, SortedMap<String, Mode> caches) {}

    /** The generation that a current entry carries, and the time on Redis's clock after which it was stored. */
    public record Generation(int id, long since) {}

    Namespace(PassiveLinks links, Keyspace keyspace) {
        this.links = links;
        this.keyspace = keyspace;
        Tokens tokens = new Tokens();
        Redis redis = links.redis;
        generations = new Generations(redis, keyspace, links.clock, tokens, links.threads.timer());
        journal = new Journal(redis, generations, new WrittenCaches(links.clock), Journal.Limits.DEFAULT);
        tags = new Tags(redis, keyspace, links.clock, tokens, links.threads.sweeper());
        deliveries = new Deliveries(
                redis, journal, generations, tags, links.threads, tokens, links.clock, keyspace, cache -> null);
    }

    public String keyPrefixOf(String cache) {
        return keyspace.prefixOf(cache);
    }

    public Modes modes() {
        var read = Futures.join(generations.modes().read());
        return new Modes(read.fleet(), read.caches());
    }

    /** Sets a cache's own mode, or the fleet's if the cache is null. */
    public void setMode(@Nullable String cache, Mode mode) {
        Futures.join(
                cache == null
                        ? generations.modes().setFleet(mode)
                        : generations.modes().setCache(cache, mode));
    }

    /** Does not block. */
    public CompletableFuture<StoredEntry> describe(String cache, String keyText) {
        return explained(links.redis.tell(StoredEntry.DESCRIBE.on(keyspace.prefixOf(cache) + keyText)))
                .thenApply(StoredEntry::of);
    }

    public boolean hasTag(String tag) {
        return !Futures.join(explained(links.redis.tell(Command.get(keyspace.tag(tag)))))
                .isEmpty();
    }

    /** Returns the tags that stand for the tables and columns on which tracked entries may depend. */
    public Set<String> watches() {
        return Futures.join(explained(links.redis.tell(Command.getFields(keyspace.generations()))))
                .fields()
                .keySet()
                .stream()
                .filter(field -> field.startsWith(WATCH_FIELD))
                .map(field -> field.substring(WATCH_FIELD.length()))
                .collect(Collectors.toSet());
    }

    /** Returns nothing if Redis lacks one of the tags. */
    public Optional<Generation> generationOf(String cache, List<String> tagNames) {
        // Checked first, since reading a tag's generation would create it.
        if (!tagNames.stream().allMatch(this::hasTag)) {
            return Optional.empty();
        }
        EntryGenerations all = new EntryGenerations(
                generations.follow(cache),
                tagNames.stream().distinct().map(tags::named).toList());
        var found = Futures.join(explained(all.since(Clock.NEVER)));
        return Optional.of(new Generation(found.id(), Math.max(found.clearedAt(), found.knownSince())));
    }

    /** Returns whether none of a value's own tags has been written or lost since it was stored. */
    public boolean hasCurrentTags(StoredEntry.Value value) {
        return value.tags().stream().allMatch(this::hasTag)
                && Futures.join(explained(tags.generationOf(value.tags()))) == value.tagGeneration();
    }

    /** Returns whether the cache has a key filter that says "no" to this key. */
    public boolean filterRejects(String cache, String keyText) {
        FilterStore store = new FilterStore(generations.follow(cache), keyspace, links.redis, journal, links.clock);
        return Futures.join(explained(store.rejects(keyText)));
    }

    public void deliver(List<Invalidation> invalidations) {
        Futures.join(deliveries.deliver(invalidations));
    }

    public boolean reachesEveryPrimary() {
        return links.redis.trustsEveryPrimary();
    }

    /** Returns false if some replica may lack what was sent. */
    public boolean awaitReplicas() {
        return links.awaitReplicas();
    }

    /** Returns the longest {@code maxStaleness} among the caches' readers. The empty name stands for readers of tags. */
    public Duration longestWindow(Set<String> caches, boolean strongOnly) {
        generations.readersOfTags().catchUpTo(links.clock.now()).join();
        // A STRONG writer is told of every reader's window, and any other only of the STRONG ones.
        return caches.stream()
                .map(cache ->
                        new ReaderWindows(generations, cache, List.of(new Window(cache, Duration.ZERO, !strongOnly))))
                .map(ReaderWindows::window)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    static <T> CompletableFuture<T> explained(CompletableFuture<T> call) {
        return call.exceptionally(failure -> {
            throw Futures.causeOf(failure) instanceof RedisUnavailableException known
                    ? known
                    : new RedisUnavailableException("Redis refuses: " + Failures.describe(failure));
        });
    }

    @Override
    public void close() {
        links.close();
    }
}
