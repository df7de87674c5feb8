package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.ClockReading;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What this node knows of one tag's generation. It lives as long as a copy, a read or the journal refers to it. */
public final class Tag {
    private static final Script SCRIPT = Script.timed(Tag.class, "tag.lua");
    private static final Pattern TEXT =
            Pattern.compile("(\\d{1,15}) 1:(\\p{XDigit}{16}):(\\d{1,15}):(\\d{1,15})(:new)?");

    /** A tag that no entry comes to depend on must not stay for long. */
    static final Duration FIRST_LIFE = Duration.ofMinutes(1);

    /** For one whose key turned out not to be cached. A load that is under way holds it for longer. */
    private static final Duration SPARE_LIFE = Duration.ofSeconds(1);

    private final Tags all;
    private final String name;
    private final String key;
    private final AtomicInteger localWrites = new AtomicInteger();
    private final AtomicReference<@Nullable CompletableFuture<Void>> reading = new AtomicReference<>();

    private volatile @Nullable Generation current;
    private volatile long keptUntil = Clock.NEVER;
    private volatile boolean unused;
    private volatile boolean isNew;
    private volatile @Nullable Reading lastReading;
    private int doubts;

    // The latest generation that this node has seen or written, and an instant by which Redis had it.
    private int heldId;
    private long heldSince = Long.MAX_VALUE;

    /** Only the timer touches this. */
    private CompletableFuture<?> holding = Futures.done();

    /**
     * What one read of the tag found.
     *
     * @param heldSince a local instant by which Redis had this generation
     */
    record Reading(Tag tag, Generation generation, long heldSince, ShardTime time) {}

    Tag(Tags all, String name, String key) {
        this.all = all;
        this.name = name;
        this.key = key;
    }

    public Notice notice() {
        long first = all.tokens.next();
        AtomicInteger sendings = new AtomicInteger();
        Supplier<Command> command = () -> {
            all.log.send(this);
            long random = sendings.getAndIncrement() == 0 ? first : all.tokens.next();
            return SCRIPT.on(key, "invalidate", HexFormat.of().toHexDigits(random), FIRST_LIFE.toMillis());
        };
        return new Notice(Notice.Kind.KEY, key, key, null, command, () -> {
            doubt();
            // Of several sendings, the one that was not acknowledged may still be on its way.
            if (sendings.get() == 1) {
                noteHeld((int) first);
            }
        });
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

    String key() {
        return key;
    }

    int localWrites() {
        return localWrites.get();
    }

    @Nullable
    Generation current() {
        return current;
    }

    /** Returns a generation that was current after the instant, from Redis if need be. */
    CompletableFuture<Generation> since(long instant) {
        return since(instant, Generations.MAX_READS);
    }

    /** Like {@link #since}, with what is known of the generation's age. */
    CompletableFuture<Reading> readingSince(long instant) {
        return since(instant).thenApply(known -> Objects.requireNonNull(lastReading));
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

    private CompletableFuture<Generation> since(long instant, int reads) {
        Generation known = current;
        // Just read, it will do even if it has changed again.
        if (known != null && known.currentAt() > instant && (reads < Generations.MAX_READS || !known.hasChanged())) {
            return completedFuture(known);
        }
        return reads == 0
                ? failedFuture(new RedisUnavailableException("The generation of a tag keeps changing"))
                : Futures.shared(reading, () -> all.throttle.send(this::fetch))
                        .thenCompose(done -> since(instant, reads - 1));
    }

    /** Creates the tag if there is none. */
    private CompletableFuture<Void> fetch() {
        int doubtsBefore = doubts();
        // Already now, since the reply may be lost.
        unused = true;
        return all.redis
                .ask(SCRIPT.on(key, "read", all.tokens.nextText(), FIRST_LIFE.toMillis())
                        .watched())
                .thenAccept(reply -> learn(reply, doubtsBefore));
    }

    private synchronized void learn(Reply reply, int doubtsBefore) {
        Matcher parts = TEXT.matcher(reply.text(0));
        if (!parts.matches()) {
            current = null;
            return;
        }
        int id = (int) HexFormat.fromHexDigitsToLong(parts.group(2));
        isNew = parts.group(5) != null;
        unused = isNew;
        Generation before = current;
        if (before == null || before.id() != id) {
            keptUntil = Clock.NEVER;
        }
        if (doubts == doubtsBefore) {
            long clearedAt = Long.parseLong(parts.group(4));
            long knownSince = Long.parseLong(parts.group(3));
            Generation generation = new Generation(id, clearedAt, knownSince, reply.sentAt(), reply.watch());
            ClockReading clock = new ClockReading(all.clock.now(), Long.parseLong(parts.group(1)));
            noteHeld(id);
            lastReading =
                    new Reading(this, generation, heldSince, new ShardTime(reply.link(), all.redis.slotOf(key), clock));
            current = generation;
            all.redis.invalidations().add();
        }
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
    }
}
