package dev.seawall.internal.generation;

import dev.seawall.internal.redis.ClockReading;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * When tags were last written, by a hash of their names, in bounded room: by any node in one Redis hash, and by this node here.
 *
 * <p>A tag that has no key in Redis has either not been written lately, or has been written and evicted. This second record
 * tells the two apart. Without it, the first load under every new tag would have to be repeated. For that, the log must have
 * each write before the tag has, and proves nothing about the time before its hash was created.
 */
final class TagWriteLog {
    private static final Script SCRIPT = Script.onHash(TagWriteLog.class, "tag_marks.lua", "tag_writes.lua");
    private static final int BUCKETS = 4096;

    private final Redis redis;
    private final Clock clock;
    private final String key;
    private final AtomicLongArray localWrites = new AtomicLongArray(
            LongStream.generate(() -> Clock.NEVER).limit(BUCKETS).toArray());

    // The creation time of the last hash that this node met, and an instant by which that hash existed.
    private long knownCreation;
    private long knownSince = Long.MAX_VALUE;

    /**
     * What the hash held for some tags.
     *
     * @param createdAt on Redis's clock
     * @param existedBy a local instant
     */
    record Excerpt(ShardTime time, long createdAt, long existedBy, Map<Tag, Long> lastWrites) {
        boolean isQuietSince(Tag tag, long instant, long loadBeganAt) {
            Long lastWrite = lastWrites.get(tag);
            return lastWrite != null
                    && (existedBy < instant || time.isBefore(createdAt, instant, loadBeganAt))
                    && time.isBefore(lastWrite, instant, loadBeganAt);
        }
    }

    TagWriteLog(Redis redis, Clock clock, String key) {
        this.redis = redis;
        this.clock = clock;
        this.key = key;
    }

    /** Creates the hash if there is none, so that it can speak for the first load. */
    CompletableFuture<?> open() {
        return read(List.of());
    }

    /** Puts a write on record as open, in case its writer dies and the tag is evicted. */
    CompletableFuture<Reply> mark(List<Tag> tags, String token, Duration term) {
        return redis.tell(command("mark", token, term, bucketsOf(tags).distinct()));
    }

    /** Puts a committed write on record, and removes the marks that have its token. */
    CompletableFuture<Reply> write(List<Tag> tags, String token) {
        return redis.tell(command("write", token, Duration.ZERO, bucketsOf(tags).distinct()));
    }

    /**
     * Invalidates a tag, and succeeds only if that is known to have run after the log's write. On one server the two travel
     * together, and their times show the order. If the log cannot be reached, the tag is invalidated all the same.
     */
    CompletableFuture<Reply> invalidateAfter(
            CompletableFuture<Reply> logged, Tag tag, Supplier<CompletableFuture<Reply>> invalidation) {
        if (redis.isBehindProxy() || redis.slotOf(tag.key()) != redis.slotOf(key)) {
            return Futures.settled(logged)
                    .thenCompose(answered -> invalidation.get())
                    .thenCombine(logged, (reply, entry) -> reply);
        }
        return invalidation
                .get()
                .thenCompose(reply -> logged.thenCompose(
                        entry -> entry.link().equals(reply.link()) && entry.integer(0) < reply.integer(0)
                                ? CompletableFuture.completedFuture(reply)
                                : invalidation.get()));
    }

    CompletableFuture<Excerpt> read(List<Tag> tags) {
        return redis.ask(command("read", "", Duration.ZERO, bucketsOf(tags))).thenApply(reply -> {
            Map<Tag, Long> lastWrites = new HashMap<>();
            for (int i = 0; i < tags.size(); i++) {
                lastWrites.put(tags.get(i), reply.integer(2 + i));
            }
            ClockReading reading = new ClockReading(clock.now(), reply.integer(0) / 1000);
            ShardTime time = new ShardTime(reply.link(), redis.slotOf(key), reading);
            return new Excerpt(time, reply.integer(1) / 1000, existedBy(reply.integer(1)), lastWrites);
        });
    }

    void noteLocalWrite(Tag tag) {
        localWrites.accumulateAndGet(bucketOf(tag), clock.now(), Math::max);
    }

    /** Returns whether this node may have written the tag at or after the instant. */
    boolean isWrittenHereSince(Tag tag, long instant) {
        return localWrites.get(bucketOf(tag)) >= instant;
    }

    private synchronized long existedBy(long creation) {
        if (creation != knownCreation) {
            knownCreation = creation;
            knownSince = clock.now();
        }
        return knownSince;
    }

    private Command command(String action, String token, Duration term, Stream<Integer> buckets) {
        return SCRIPT.on(
                key,
                Stream.concat(Stream.of(action, token, term.toMillis()), buckets)
                        .toArray());
    }

    private static Stream<Integer> bucketsOf(List<Tag> tags) {
        return tags.stream().map(TagWriteLog::bucketOf);
    }

    /** Part of the protocol, like {@link String#hashCode} itself. */
    private static int bucketOf(Tag tag) {
        return Math.floorMod(tag.name().hashCode(), BUCKETS);
    }
}
