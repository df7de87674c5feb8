package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The caches that any node has written in the past day, which are those that a vanished node is likely to have written last.
 *
 * <p>The record lies in each shard's members hash. A write renews it once an hour, with a command that leaves ahead of the
 * write's own and that nobody waits for. Every node also keeps a copy, and merges it into a hash that is new to it, so the
 * record outlives both its writer and the hash.
 */
public final class WrittenCaches {
    private static final Script SCRIPT = Script.onHash(WrittenCaches.class, "written.lua");
    private static final long DAY = Duration.ofDays(1).toNanos();
    private static final long TERM = DAY + Duration.ofHours(1).toNanos();
    private static final long MERGE_EVERY = Duration.ofMinutes(10).toNanos();

    /** The records share this many fields, because the heartbeats read every field of the hash once a second. */
    private static final int BUCKETS = 64;

    /** Entries can outlive the last node that defined their cache. */
    private static final long TAGGED_TERM = 7 * DAY;

    // Records that are not a cache's name, which has no control character. The heartbeat's script writes the first.
    private static final String ALL = "\tall";
    private static final String TAGS = "\ttags";
    private static final String TAGGED = "\ttagged:";

    private final Clock clock;
    private final Map<String, Long> recordedUntil = new ConcurrentHashMap<>();
    private final Set<String> ownTagged = ConcurrentHashMap.newKeySet();
    private final Map<Link, Shard> shards = new ConcurrentHashMap<>();

    private record Shard(String key, long mergedAt) {}

    public WrittenCaches(Clock clock) {
        this.clock = clock;
    }

    public void note(CacheGeneration cache) {
        renew(cache.name(), TERM);
    }

    void note(Notice notice) {
        CacheGeneration cache = notice.cache();
        if (cache != null && notice.kind() != Notice.Kind.FILTER) {
            note(cache);
        } else if (notice.kind() == Notice.Kind.KEY) {
            noteWriteOfTags();
        }
    }

    public void noteWriteOfTags() {
        renew(TAGS, TERM);
    }

    /** A tag names no cache, so the write of one counts for every cache that has tags. */
    public void noteTagged(String cache) {
        ownTagged.add(TAGGED + cache);
        renew(TAGGED + cache, TAGGED_TERM);
    }

    /** Called on the timer after each heartbeat. {@code isNew} says that this is not the hash which the last one left. */
    void keepOn(Link link, String key, boolean isNew) {
        Shard shard = shards.get(link);
        if (isNew || shard == null || clock.now() - shard.mergedAt() > MERGE_EVERY) {
            shards.keySet().removeIf(other -> !other.isOpen());
            Futures.detach(merge(link, key));
        }
    }

    /** Makes this node's copy and a shard's record alike, and completes with whether that worked. Never fails. */
    CompletableFuture<Boolean> merge(Link link, String key) {
        long now = clock.now();
        // First, so that a record which this command lacks is sent by itself.
        shards.put(link, new Shard(key, now));
        ownTagged.forEach(name -> recordedUntil.put(name, now + TAGGED_TERM));
        recordedUntil.values().removeIf(until -> until < now);
        return send(link, key, recordedUntil, true);
    }

    /** Returns the names of the caches, as of the last {@link #merge}, or null if any cache may have been written. */
    @Nullable
    SortedSet<String> names() {
        if (recordedUntil.containsKey(ALL)) {
            return null;
        }
        SortedSet<String> names = new TreeSet<>();
        for (String name : recordedUntil.keySet()) {
            if (!name.startsWith("\t")) {
                names.add(name);
            } else if (name.startsWith(TAGGED) && recordedUntil.containsKey(TAGS)) {
                names.add(name.substring(TAGGED.length()));
            }
        }
        return names;
    }

    private void renew(String name, long term) {
        long now = clock.now();
        Long until = recordedUntil.get(name);
        if (until == null || until - now < DAY) {
            recordedUntil.put(name, now + term);
            shards.forEach((link, shard) -> Futures.detach(send(link, shard.key(), Map.of(name, now + term), false)));
        }
    }

    private CompletableFuture<Boolean> send(Link link, String key, Map<String, Long> records, boolean wantsAll) {
        long now = clock.now();
        List<Object> arguments = new ArrayList<>(List.of(String.valueOf(wantsAll)));
        records.forEach((name, until) -> arguments.addAll(
                List.of(Math.floorMod(name.hashCode(), BUCKETS), name, NANOSECONDS.toMillis(until - now))));
        return link.send(SCRIPT.on(key, arguments.toArray())).handle((reply, failure) -> {
            if (failure != null || reply.integer(0) == 0) {
                // The next heartbeat merges it all.
                shards.remove(link);
                return false;
            }
            learn(reply);
            return true;
        });
    }

    private void learn(Reply reply) {
        long now = clock.now();
        for (int i = 1; i < reply.items().size(); i += 2) {
            long left = Math.min(TAGGED_TERM, MILLISECONDS.toNanos(reply.integer(i + 1)));
            recordedUntil.merge(reply.text(i), now + left, Math::max);
        }
    }
}
