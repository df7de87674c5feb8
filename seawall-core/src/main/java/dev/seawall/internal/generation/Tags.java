package dev.seawall.internal.generation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Tokens;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The tags that this node has a use for. Each has one object, so that a local write reaches all who read under it. */
public final class Tags {
    private static final int MAX_IN_FLIGHT = 1000;

    final Redis redis;
    final Clock clock;
    final Tokens tokens;
    final TagWriteLog log;
    final CommandThrottle throttle = new CommandThrottle(MAX_IN_FLIGHT);

    private final Keyspace keyspace;
    private final Cache<String, Tag> inUse;
    private volatile boolean rereadsKeptTags;

    public Tags(Redis redis, Keyspace keyspace, Clock clock, Tokens tokens, Executor sweeper) {
        this.redis = redis;
        this.keyspace = keyspace;
        this.clock = clock;
        this.tokens = tokens;
        log = new TagWriteLog(redis, clock, keyspace.tagWrites());
        inUse = Caffeine.newBuilder().weakValues().executor(sweeper).build();
    }

    /** Throws {@link IllegalArgumentException} if the name is not one. */
    public Tag named(String name) {
        String key = keyspace.tag(name);
        return inUse.get(key, absent -> new Tag(this, name, key));
    }

    /**
     * From now on, reads each tag again once this node has extended its life, which Redis reports as a change. Otherwise that is
     * left to the next read under the tag, and if an outage comes first, the tag's entries count as written.
     */
    public void rereadKeptTags() {
        rereadsKeptTags = true;
    }

    boolean rereadsKeptTags() {
        return rereadsKeptTags;
    }

    /** Returns whether this node may have written one of the tags at or after the instant. */
    public boolean areWrittenHereSince(List<Tag> tags, long instant) {
        return tags.stream().anyMatch(tag -> log.isWrittenHereSince(tag, instant));
    }

    /**
     * Reads the tags of a value as they were after its load had ended, and then the log for those whose record is too young.
     * In the other order, a tag could be written and evicted between the two.
     *
     * @param viewAt the earliest instant that the history will be asked about
     */
    public CompletableFuture<TagHistory> historyOf(List<Tag> tags, long viewAt, long beganAt, long endedAt) {
        List<CompletableFuture<Tag.Reading>> readings =
                tags.stream().map(tag -> tag.readingSince(endedAt)).toList();
        return Futures.all(readings).thenCompose(read -> {
            TagHistory history = new TagHistory(
                    readings.stream().map(CompletableFuture::join).toList(), null, beganAt);
            List<Tag> young = history.unrecordedAt(viewAt);
            return young.isEmpty()
                    ? CompletableFuture.completedFuture(history)
                    : log.read(young).thenApply(history::with).exceptionally(failure -> {
                        Bugs.report(failure);
                        return history;
                    });
        });
    }

    /** Reads the sum of some tags' generations, and creates those that Redis lacks. */
    public CompletableFuture<Integer> generationOf(List<String> names) {
        CompletableFuture<Integer> sum = CompletableFuture.completedFuture(0);
        for (String name : names) {
            sum = sum.thenCombine(named(name).since(Clock.NEVER), (others, generation) -> others + generation.id());
        }
        return sum;
    }

    /** Completes when the reads of tags so far have been sent, which is at once unless there are very many. Never fails. */
    public CompletableFuture<Void> backlogSent() {
        return throttle.backlogSent();
    }

    /** Returns whether a write of the tag could be sent to Redis now. */
    public boolean reaches(Tag tag) {
        return redis.reaches(tag.key());
    }
}
