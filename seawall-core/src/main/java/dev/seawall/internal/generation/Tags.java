package dev.seawall.internal.generation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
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

    /** Knows of the nodes of version 0.1.0, which write tags and not the log. */
    public interface OldWriters {
        /** Completes with whether none has used the shard in this time before now. Never fails. */
        CompletableFuture<Boolean> wereAbsent(Link shard, Duration time);
    }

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

    /** Creates the log of tag writes if there is none. Never fails. */
    public CompletableFuture<Void> openLog() {
        return Futures.quietly(log.open());
    }

    /**
     * Reads the tags of a value as they were after its load had ended, and then the log for those whose record is too young.
     * In the other order, a tag could be written and evicted between the two.
     *
     * @param viewAt the earliest instant that the history will be asked about
     * @param life how long the value is to be kept
     */
    public CompletableFuture<TagHistory> historyOf(
            List<Tag> tags, long viewAt, long beganAt, long endedAt, Duration life, OldWriters oldWriters) {
        List<CompletableFuture<Tag.Reading>> readings =
                tags.stream().map(tag -> tag.readingSince(endedAt, life)).toList();
        return Futures.all(readings).thenCompose(read -> {
            TagHistory history = new TagHistory(
                    readings.stream().map(CompletableFuture::join).toList(), null, beganAt);
            List<Tag.Reading> young = history.unrecordedAt(viewAt);
            return young.isEmpty()
                    ? CompletableFuture.completedFuture(history)
                    : Futures.orElse(withLog(history, young, oldWriters), history);
        });
    }

    private CompletableFuture<TagHistory> withLog(TagHistory history, List<Tag.Reading> young, OldWriters oldWriters) {
        CompletableFuture<Boolean> complete = Futures.allTrue(young.stream()
                .map(reading -> reading.time().link())
                .distinct()
                .map(shard -> oldWriters.wereAbsent(shard, Tag.FIRST_LIFE))
                .toList());
        return log.read(young.stream().map(Tag.Reading::tag).toList())
                .thenCombine(complete, (excerpt, hasAll) -> hasAll ? history.with(excerpt) : history);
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
}
