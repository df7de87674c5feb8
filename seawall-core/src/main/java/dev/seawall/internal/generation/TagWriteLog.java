package dev.seawall.internal.generation;

import dev.seawall.internal.redis.ClockReading;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * When tags were last written, by a hash of their names, in bounded room: by any node in one Redis hash, and by this node here.
 *
 * <p>A tag that has no key in Redis has either not been written lately, or has been written and evicted. This second record
 * tells the two apart. Without it, the first load under every new tag would have to be repeated.
 */
final class TagWriteLog {
    private static final Script SCRIPT = Script.onHash(TagWriteLog.class, "tag_writes.lua");
    private static final int BUCKETS = 4096;

    private final Redis redis;
    private final Clock clock;
    private final String key;
    private final AtomicLongArray localWrites = new AtomicLongArray(
            LongStream.generate(() -> Clock.NEVER).limit(BUCKETS).toArray());

    /** When the first hash that this node met was created, or 0. Any other has replaced one that was lost. */
    private final AtomicLong firstCreatedAt = new AtomicLong();

    /**
     * What the hash held for some tags.
     *
     * @param lostAt when it was created in the place of a lost one, or 0
     */
    record Excerpt(ShardTime time, long lostAt, Map<Tag, Long> lastWrites) {
        boolean isQuietSince(Tag tag, long instant, long loadBeganAt) {
            Long lastWrite = lastWrites.get(tag);
            return lastWrite != null && time.isBefore(Math.max(lostAt, lastWrite), instant, loadBeganAt);
        }
    }

    TagWriteLog(Redis redis, Clock clock, String key) {
        this.redis = redis;
        this.clock = clock;
        this.key = key;
    }

    /** Goes ahead of each sending of the tag's own write. Nobody waits for it. */
    void send(Tag tag) {
        Futures.detach(redis.tell(SCRIPT.on(key, "write", bucketOf(tag))).thenAccept(this::lostAt));
    }

    CompletableFuture<Excerpt> read(List<Tag> tags) {
        Object[] arguments = Stream.concat(Stream.of("read"), tags.stream().map(TagWriteLog::bucketOf))
                .toArray();
        return redis.ask(SCRIPT.on(key, arguments)).thenApply(reply -> {
            Map<Tag, Long> lastWrites = new HashMap<>();
            for (int i = 0; i < tags.size(); i++) {
                lastWrites.put(tags.get(i), reply.integer(2 + i));
            }
            ClockReading reading = new ClockReading(clock.now(), reply.integer(1));
            return new Excerpt(new ShardTime(reply.link(), redis.slotOf(key), reading), lostAt(reply), lastWrites);
        });
    }

    void noteLocalWrite(Tag tag) {
        localWrites.accumulateAndGet(bucketOf(tag), clock.now(), Math::max);
    }

    /** Returns whether this node may have written the tag at or after the instant. */
    boolean isWrittenHereSince(Tag tag, long instant) {
        return localWrites.get(bucketOf(tag)) >= instant;
    }

    private long lostAt(Reply reply) {
        long createdAt = reply.integer(0);
        firstCreatedAt.compareAndSet(0, createdAt);
        return createdAt == firstCreatedAt.get() ? 0 : createdAt;
    }

    /** Part of the protocol, like {@link String#hashCode} itself. */
    private static int bucketOf(Tag tag) {
        return Math.floorMod(tag.name().hashCode(), BUCKETS);
    }
}
