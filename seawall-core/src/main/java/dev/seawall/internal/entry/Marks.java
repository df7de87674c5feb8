package dev.seawall.internal.entry;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The commands that writes send to entries: marks, versions, and the ends that invalidate a key or leave a value. */
public final class Marks {
    private static final Script MARK = withShortcut("mark_unmarked.lua", "mark.lua");
    private static final Script INVALIDATE = withShortcut("invalidate_alone.lua", "invalidate.lua");
    private static final Script PUT = withShortcut("put_reserved.lua", "put.lua");
    private static final Script MARK_IF_UNCHANGED =
            Script.timed(Marks.class, "entry.lua", "if_unchanged.lua", "mark.lua");
    private static final Script VERSION = Scripts.onEntry("version.lua");

    /** A put whose version has expired only evicts, although nothing may have been written. So it outlasts a lease. */
    private static final long SHORTEST_VERSION_MILLIS = Duration.ofMinutes(5).toMillis();

    private static final int REMEMBERED_SIGNATURES = 1024;

    private final Redis redis;
    private final Clock clock;
    private final Duration term;

    /** This node's latest writes, by their id. One that has been overwritten here costs at most a refused put. */
    private final AtomicReferenceArray<@Nullable WriteToken> signatures =
            new AtomicReferenceArray<>(REMEMBERED_SIGNATURES);

    /** Why a mark is sent. */
    public enum Purpose {
        MARK("mark"),
        /** The reply also tells of the key's earlier writes, for {@link #historyIn}. */
        RESERVE("reserve"),
        /** It keeps a reservation, and does not regain one that another write has ended. */
        RENEW("renew");

        private final String word;

        Purpose(String word) {
            this.word = word;
        }
    }

    public Marks(Redis redis, Clock clock, Duration term) {
        this.redis = redis;
        this.clock = clock;
        this.term = term;
    }

    /** Returns how long a mark lasts unless it is renewed. */
    public Duration term() {
        return term;
    }

    /** Completes with null if Redis did not acknowledge the mark. */
    public CompletableFuture<@Nullable Mark> set(String key, WriteToken token, Lifetimes lifetimes, Purpose purpose) {
        return send(mark(key, token, lifetimes, purpose, term), term);
    }

    /** Like {@link #set}, with a longer term. A read follows, so that the mark can be watched instead of renewed often. */
    public CompletableFuture<@Nullable Mark> setLong(
            String key, WriteToken token, Lifetimes lifetimes, Purpose purpose, Duration longTerm) {
        CompletableFuture<@Nullable Mark> sent = send(mark(key, token, lifetimes, purpose, longTerm), longTerm);
        return sent.thenCombine(Futures.orElse(redis.ask(Command.get(key)), null), (mark, read) -> {
            Entry entry = read == null || read.isEmpty() ? null : Entry.parse(read.bytes(0), 0, 0);
            if (mark == null || read == null || entry == null || entry.markEnd() == 0) {
                return mark;
            }
            // If the mark was lost before the read, this is another write's, which protects the key just as well.
            return new Mark(mark.reply(), Math.min(mark.endsAt(), read.link().toLocal(entry.markEnd())), read.watch());
        });
    }

    private static Command mark(String key, WriteToken token, Lifetimes lifetimes, Purpose purpose, Duration term) {
        return MARK.on(key, token.bytes, term.toMillis(), lifetimes.tombstone().toMillis(), purpose.word);
    }

    /** Like {@link #set}, for a reservation that lets no value be put if the key has another version by now. */
    public CompletableFuture<@Nullable Mark> reserve(EntryVersion version, WriteToken token, Lifetimes lifetimes) {
        return send(
                MARK_IF_UNCHANGED.on(
                        version.key(),
                        token.bytes,
                        term.toMillis(),
                        lifetimes.tombstone().toMillis(),
                        Purpose.RESERVE.word,
                        version.tokenIfTrusted(),
                        Scripts.bytes(version.generation().id())),
                term);
    }

    private CompletableFuture<@Nullable Mark> send(Command mark, Duration life) {
        return redis.tell(mark)
                .handle((reply, failure) ->
                        failure == null ? new Mark(reply, reply.sentAt() + life.toNanos(), null) : null);
    }

    /** Returns what a reservation found of its key's earlier writes. Call it as soon as the generation is known too. */
    public WriteHistory historyIn(Mark reservation, Generation generation, Lifetimes lifetimes) {
        Reply reply = reservation.reply();
        long quietSince = WriteToken.UNKNOWN;
        if (reply.items().size() > 2) {
            long id = ByteBuffer.wrap(reply.bytes(2)).getLong();
            WriteToken signer = signatures.get(Math.floorMod(id, REMEMBERED_SIGNATURES));
            if (signer != null && signer.id == id && !signer.resent) {
                quietSince = signer.quietSince;
            }
        }
        return new WriteHistory(
                reply.link(),
                generation,
                clock.now(),
                reply.integer(0),
                reply.integer(1),
                quietSince,
                lifetimes.tombstone());
    }

    /** Notes that a write has committed, and that no other write can come between now and its signatures. */
    public void noteQuiet(WriteToken token) {
        token.quietSince = clock.now();
        signatures.set(Math.floorMod(token.id, REMEMBERED_SIGNATURES), token);
    }

    /**
     * Completes with the key's version, or with null while the key is being written.
     *
     * @param token becomes the version of a key that has none
     */
    public CompletableFuture<@Nullable EntryVersion> versionOf(
            String key, EntryGenerations generations, Generation generation, Lifetimes lifetimes, long token) {
        long lifeMillis = Math.max(lifetimes.maxLoad().toMillis(), SHORTEST_VERSION_MILLIS);
        generations.keepFor(Duration.ofMillis(lifeMillis));
        return redis.ask(VERSION.on(key, Scripts.bytes(token), Scripts.bytes(generation.id()), lifeMillis))
                .thenApply(reply ->
                        reply.isEmpty() ? null : new EntryVersion(key, generation, lifetimes, reply, clock.now()));
    }

    /** Returns the command that ends a write with values, which are stored if its reservation has lasted. */
    public static Command put(
            String key, WriteToken token, Lifetimes lifetimes, Generation generation, List<PutValue> values) {
        long tombstone = lifetimes.tombstone().toMillis();
        return PUT.on(key, PutValue.arguments(values, token.bytes, tombstone, Scripts.bytes(generation.id())));
    }

    /**
     * Returns the command that ends a write with no value.
     *
     * @param awaited whether {@link #noteQuiet} is called after the reply; if not, only a reservation that lasted may sign
     */
    public static Command invalidate(String key, WriteToken token, Lifetimes lifetimes, boolean awaited) {
        return INVALIDATE.on(key, token.bytes, lifetimes.tombstone().toMillis(), awaited ? "always" : "reserved");
    }

    /** Returns the end of a write of one key. If the command has to be sent again, a plain invalidation takes its place. */
    public static Notice end(
            String key, CacheGeneration cache, WriteToken token, Duration tombstone, @Nullable Command first) {
        Supplier<Command> again = () -> {
            token.resent = true;
            return INVALIDATE.on(key, token.bytes, tombstone.toMillis(), "never");
        };
        Notice end = new Notice(Notice.Kind.KEY, key, key, cache, again, () -> {});
        return first == null ? end : end.firstSentAs(first);
    }

    /** Returns an invalidation that belongs to no open write. Its token must be one that no mark has. */
    public static Notice end(String key, CacheGeneration cache, long token, Duration tombstone) {
        return end(key, cache, new WriteToken(token), tombstone, null);
    }

    private static Script withShortcut(String shortcut, String file) {
        return Script.timed(Marks.class, "time_at.lua", "swap.lua", shortcut, "entry.lua", file);
    }
}
