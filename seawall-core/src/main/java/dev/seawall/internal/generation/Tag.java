package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.ClockReading;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.OperationalException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What this node knows of one tag's generation. It lives as long as a copy, a read or the journal refers to it. */
public final class Tag {
    private static final Script SCRIPT = Script.timed(Tag.class, "tag_marks.lua", "tag.lua");
    private static final Pattern TEXT =
            Pattern.compile("(?<now>\\d{1,15}) (?<left>-?\\d{1,18}) 1:(?<id>\\p{XDigit}{16})"
                    + ":(?<known>\\d{1,15}):(?<written>\\d{1,15})(?<suffix>.*)");
    private static final CompletableFuture<Boolean> NO_END = completedFuture(true);

    /** A tag that no entry comes to depend on must not stay for long. */
    static final Duration FIRST_LIFE = Duration.ofMinutes(1);

    /** For one whose key turned out not to be cached. A load that is under way holds it for longer. */
    private static final Duration SPARE_LIFE = Duration.ofSeconds(1);

    private final Tags all;
    private final String name;
    private final String key;
    private final AtomicInteger localWrites = new AtomicInteger();
    private final AtomicReference<@Nullable CompletableFuture<Reading>> reading = new AtomicReference<>();

    private volatile @Nullable Reading current;
    private volatile long keptUntil = Clock.NEVER;
    private volatile boolean unused;
    private volatile boolean isNew;
    private int doubts;

    /** Completes with whether Redis acknowledged the ends that this node's writes have left in flight. */
    private CompletableFuture<Boolean> ownEnds = NO_END;

    // The latest generation that this node has seen or written, and an instant by which Redis had it.
    private int heldId;
    private long heldSince = Long.MAX_VALUE;

    /** Only the timer touches this. */
    private CompletableFuture<?> holding = Futures.done();

    /**
     * What one read of the tag found. A marked tag has a generation that no other read gives, and that nothing prolongs. So what
     * is loaded under it answers on this node for one window, and nowhere else.
     *
     * @param writtenAt when a write last ended, on Redis's clock, or 0
     * @param heldSince a local instant by which Redis had this generation
     * @param doubts how often this node had changed the tag before the read
     */
    record Reading(
            Tag tag,
            Generation generation,
            long writtenAt,
            boolean marked,
            long heldSince,
            ShardTime time,
            @Nullable Watch watch,
            int doubts) {
        boolean hasChanged() {
            return watch != null && watch.isBroken();
        }
    }

    Tag(Tags all, String name, String key) {
        this.all = all;
        this.name = name;
        this.key = key;
    }

    /** Returns an invalidation that belongs to no open write. */
    public Notice notice() {
        return notice("", null);
    }

    /** Returns the end of the write that has the token. Each sending goes to the log too, unless the first has already. */
    Notice notice(String token, @Nullable CompletableFuture<Reply> logged) {
        AtomicReference<@Nullable CompletableFuture<Reply>> first = new AtomicReference<>(logged);
        Supplier<Command> command =
                () -> SCRIPT.on(key, "invalidate", all.tokens.nextText(), FIRST_LIFE.toMillis(), token);
        return new Notice(Notice.Kind.KEY, key, key, null, command, this::doubt, invalidation -> {
            CompletableFuture<Reply> entry = first.getAndSet(null);
            return all.log
                    .invalidateAfter(entry != null ? entry : all.log.write(List.of(this), token), this, invalidation)
                    .thenApply(reply -> {
                        noteHeld(idOf(reply.text(1)));
                        return reply;
                    });
        });
    }

    CompletableFuture<Reply> mark(String token, Duration term) {
        return all.redis.tell(
                SCRIPT.on(key, "mark", all.tokens.nextText(), FIRST_LIFE.toMillis(), token, term.toMillis()));
    }

    /** Holds this node's reads of the tag back until the end of a write has arrived, in case Redis has lost its mark. */
    public synchronized void readAfter(CompletableFuture<Boolean> end) {
        doubt();
        ownEnds = ownEnds.isDone() ? end : ownEnds.thenCombine(end, Boolean::logicalAnd);
    }

    /** Applies a write made on this node to all that was read under the tag. */
    public void noteLocalWrite() {
        // In this order: a load takes the count first, and then looks at the log.
        all.log.noteLocalWrite(this);
        localWrites.incrementAndGet();
        all.redis.invalidations().add();
    }

    public String name() {
        return name;
    }

    /** Returns when it was last written as far as this node has read, on Redis's clock, or 0. */
    public long lastWriteMillis() {
        Generation known = current();
        return known == null ? 0 : known.clearedAt();
    }

    String key() {
        return key;
    }

    int localWrites() {
        return localWrites.get();
    }

    @Nullable
    Generation current() {
        Reading known = current;
        return known == null ? null : known.generation();
    }

    /** Returns whether the tag's key has changed, and not been read since. */
    boolean hasChanged() {
        Reading known = current;
        return known != null && known.hasChanged();
    }

    /** Returns a generation that was current after the instant, from Redis if need be. */
    CompletableFuture<Generation> since(long instant) {
        return readingSince(instant, Duration.ZERO).thenApply(Reading::generation);
    }

    /**
     * Like {@link #since}, with what is known of the generation's age.
     *
     * @param entryLife that of an entry which is about to depend on the tag, so that a new tag needs no {@link #keepFor}; or zero
     */
    CompletableFuture<Reading> readingSince(long instant, Duration entryLife) {
        Reading known = current;
        return known != null && known.generation().currentAt() > instant && !known.hasChanged()
                ? completedFuture(known)
                : read(instant, entryLife, doubts(), Generations.MAX_READS);
    }

    /** Makes the tag outlive an entry that depends on it. If this fails, the entry only ends early. */
    void keepFor(Duration life) {
        long now = all.clock.now();
        unused = false;
        isNew = false;
        if (keptUntil < now + life.toNanos()) {
            Futures.detach(tell("keep", life).thenAccept(reply -> {
                keptUntil = now + MILLISECONDS.toNanos(reply.integer(0));
                if (all.rereadsKeptTags()) {
                    Futures.detach(since(all.clock.now()));
                }
            }));
        }
    }

    /** Lets a tag go soon if no entry has come to depend on it, so that the tags of random keys do not pile up. */
    void spare() {
        if (unused) {
            unused = false;
            Futures.detach(tell("spare", SPARE_LIFE));
        }
    }

    /** Puts off the end of a new tag, which any node may have spared. A fill under a lost tag would be wasted. */
    void hold() {
        if (isNew && holding.isDone()) {
            holding = all.redis.tell(SCRIPT.on(key, "hold", "", SPARE_LIFE.toMillis()));
        }
    }

    private CompletableFuture<Reply> tell(String action, Duration life) {
        return all.throttle.send(() -> all.redis.tell(SCRIPT.on(key, action, "", life.toMillis())));
    }

    /** A reading will do even if the tag has changed again since the caller asked, or a hot tag could never be read. */
    private CompletableFuture<Reading> read(long instant, Duration entryLife, int doubtsAtCall, int reads) {
        if (reads == 0) {
            return failedFuture(new RedisUnavailableException("The generation of a tag keeps changing"));
        }
        return Futures.shared(reading, () -> fetchAfterOwnEnds(entryLife))
                .thenCompose(found ->
                        found.doubts() - doubtsAtCall >= 0 && found.generation().currentAt() > instant
                                ? completedFuture(found)
                                : read(instant, entryLife, doubtsAtCall, reads - 1));
    }

    private CompletableFuture<Reading> fetchAfterOwnEnds(Duration entryLife) {
        CompletableFuture<Boolean> ends;
        int doubtsAtStart;
        synchronized (this) {
            ends = ownEnds;
            doubtsAtStart = doubts;
        }
        return ends.thenCompose(acknowledged -> {
            int doubtsBefore = noteOver(ends, doubtsAtStart);
            // From here on, the journal withholds the tag's entries.
            return acknowledged
                    ? all.throttle.send(() -> fetch(entryLife, doubtsBefore))
                    : failedFuture(new OperationalException("Redis has yet to get a write of a tag", null));
        });
    }

    /** Returns the doubts that a read which is sent now answers: all of them, unless another end has set out meanwhile. */
    @SuppressWarnings("ReferenceEquality") // Each end makes a new future.
    private synchronized int noteOver(CompletableFuture<Boolean> ends, int doubtsAtStart) {
        if (ownEnds != ends) {
            return doubtsAtStart;
        }
        ownEnds = NO_END;
        return doubts;
    }

    /** Creates the tag if there is none. */
    private CompletableFuture<Reading> fetch(Duration entryLife, int doubtsBefore) {
        // Already now, since the reply may be lost.
        unused = true;
        return all.redis
                .ask(SCRIPT.on(key, "read", all.tokens.nextText(), FIRST_LIFE.toMillis(), entryLife.toMillis())
                        .watched())
                .thenApply(reply -> learn(reply, doubtsBefore));
    }

    private synchronized Reading learn(Reply reply, int doubtsBefore) {
        Matcher parts = TEXT.matcher(reply.text(0));
        if (!parts.matches()) {
            current = null;
            throw new OperationalException("A tag's key in Redis is damaged", null);
        }
        isNew = parts.group("suffix").equals(":new");
        unused = isNew;
        keptUntil = isNew ? Clock.NEVER : reply.sentAt() + MILLISECONDS.toNanos(Long.parseLong(parts.group("left")));

        boolean marked = !isNew && !parts.group("suffix").isEmpty();
        long now = Long.parseLong(parts.group("now"));
        long writtenAt = Long.parseLong(parts.group("written"));
        long knownSince = Long.parseLong(parts.group("known"));
        int id = idOf(parts.group("id"));
        noteHeld(id);
        Generation generation = marked
                ? new Generation((int) all.tokens.next(), now, knownSince, reply.sentAt(), null)
                : new Generation(id, writtenAt, knownSince, reply.sentAt(), reply.watch());
        ShardTime time = new ShardTime(reply.link(), all.redis.slotOf(key), new ClockReading(all.clock.now(), now));
        Reading found = new Reading(this, generation, writtenAt, marked, heldSince, time, reply.watch(), doubtsBefore);
        if (doubts == doubtsBefore) {
            current = found;
            all.redis.invalidations().add();
        }
        return found;
    }

    private static int idOf(String random) {
        return (int) HexFormat.fromHexDigitsToLong(random);
    }

    private synchronized void noteHeld(int id) {
        if (id != heldId || heldSince == Long.MAX_VALUE) {
            heldId = id;
            heldSince = all.clock.now();
        }
    }

    private synchronized int doubts() {
        return doubts;
    }

    private synchronized void doubt() {
        doubts++;
        current = null;
        if (ownEnds.isDone()) {
            ownEnds = NO_END;
        }
    }
}
