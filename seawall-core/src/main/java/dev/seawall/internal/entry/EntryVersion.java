package dev.seawall.internal.entry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What Redis knew of a key's writes at one moment. A value that was read after that moment may be put for as long as the
 * key keeps this version. Unlike a lease, a version keeps nobody waiting, so it does no harm if no put follows.
 */
public final class EntryVersion {
    private static final Script READ = Scripts.onEntry("version.lua");
    private static final Script PUT = Scripts.onEntry("put_if_unchanged.lua");
    private static final Script RESERVE = Script.timed(Scripts.class, "entry.lua", "if_unchanged.lua", "reserve.lua");
    private static final byte[] NO_VERSION = {};

    /** A put whose version has expired only evicts, although nothing may have been written. So it outlasts a lease. */
    private static final Duration SHORTEST_LIFE = Duration.ofMinutes(5);

    private final String key;
    private final long token;
    private final Generation generation;
    private final Lifetimes lifetimes;
    private final WriteHistory history;

    private EntryVersion(String key, Generation generation, Lifetimes lifetimes, Reply reply, long readAt) {
        this.key = key;
        this.generation = generation;
        this.lifetimes = lifetimes;
        token = ByteBuffer.wrap(reply.bytes(0)).getLong();
        history = new WriteHistory(reply.link(), readAt, reply.integer(1), reply.integer(2), lifetimes.tombstone());
    }

    /** Completes with null while the key is being written, and if Redis does not answer. */
    public static CompletableFuture<@Nullable EntryVersion> read(
            Backend backend, String key, EntryGenerations generations, Duration window, Lifetimes lifetimes) {
        if (backend.journal().withholds(key, generations)) {
            return completedFuture(null);
        }
        Duration life = Collections.max(List.of(lifetimes.maxLoad(), SHORTEST_LIFE));
        CompletableFuture<@Nullable EntryVersion> read = generations
                .since(backend.clock().now() - window.toNanos())
                .thenCompose(generation -> {
                    generations.keepFor(life);
                    byte[] offered = Scripts.bytes(backend.tokens().next());
                    return backend.redis()
                            .ask(READ.on(key, offered, Scripts.bytes(generation.id()), life.toMillis()))
                            .thenApply(reply -> reply.isEmpty()
                                    ? null
                                    : new EntryVersion(
                                            key,
                                            generation,
                                            lifetimes,
                                            reply,
                                            backend.clock().now()));
                });
        return Futures.orElse(read, null);
    }

    public String key() {
        return key;
    }

    public Generation generation() {
        return generation;
    }

    public long readAt() {
        return history.readAt();
    }

    public boolean isSameAs(EntryVersion other) {
        return token == other.token && generation.id() == other.generation.id();
    }

    /** Like {@link Marks#reserve}. If the key has another version by now, the reservation leaves no value. */
    public CompletableFuture<@Nullable Reservation> reserve(Backend backend, long markToken) {
        Command command = RESERVE.on(
                key,
                Scripts.bytes(markToken),
                backend.marks().term().toMillis(),
                lifetimes.tombstone().toMillis(),
                true,
                history.link().isTrusted() ? Scripts.bytes(token) : NO_VERSION,
                Scripts.bytes(generation.id()));
        return backend.redis()
                .tell(command)
                .handle((reply, failure) -> failure == null
                        ? new Reservation(
                                key,
                                markToken,
                                lifetimes,
                                reply,
                                backend.clock().now())
                        : null);
    }

    /** Returns the command that ends a write which needed no mark, with values that date from a local instant. */
    public Command put(long markToken, List<Reservation.Value> values, long datesFrom) {
        List<Object> arguments = new ArrayList<>(List.of(
                Scripts.bytes(markToken),
                lifetimes.tombstone().toMillis(),
                Scripts.bytes(generation.id()),
                history.isQuietSince(datesFrom, generation) ? Scripts.bytes(token) : NO_VERSION,
                Scripts.bytes(digestOf(values))));
        arguments.addAll(Reservation.argumentsOf(values));
        return PUT.on(key, arguments.toArray());
    }

    /** Never zero, which stands for no put yet. */
    private static int digestOf(List<Reservation.Value> values) {
        CRC32C digest = new CRC32C();
        values.stream()
                .sorted(Comparator.comparingInt(Reservation.Value::shape))
                .forEach(value -> {
                    digest.update(Scripts.bytes(value.shape()));
                    digest.update(value.payload());
                });
        return digest.getValue() == 0 ? 1 : (int) digest.getValue();
    }
}
