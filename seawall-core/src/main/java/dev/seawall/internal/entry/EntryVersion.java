package dev.seawall.internal.entry;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * What Redis knew of a key's writes at one moment. A value that was read after that moment may be put for as long as the
 * key keeps this version. Unlike a lease, a version keeps nobody waiting, so it does no harm if no put follows.
 */
public final class EntryVersion {
    private static final Script PUT = Scripts.onEntry("put_if_unchanged.lua");
    private static final Script RESERVE = Script.timed(Scripts.class, "entry.lua", "if_unchanged.lua", "reserve.lua");
    private static final byte[] NO_VERSION = {};

    private final String key;
    private final long token;
    private final Generation generation;
    private final Lifetimes lifetimes;
    private final WriteHistory history;

    EntryVersion(String key, Generation generation, Lifetimes lifetimes, Reply reply, long readAt) {
        this.key = key;
        this.generation = generation;
        this.lifetimes = lifetimes;
        token = ByteBuffer.wrap(reply.bytes(0)).getLong();
        history = new WriteHistory(reply.link(), readAt, reply.integer(1), reply.integer(2), lifetimes.tombstone());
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

    /** Returns the command of a reservation that leaves no value if the key has another version by then. */
    Command reserve(long markToken, Duration term) {
        return RESERVE.on(
                key,
                Scripts.bytes(markToken),
                term.toMillis(),
                lifetimes.tombstone().toMillis(),
                true,
                history.link().isTrusted() ? Scripts.bytes(token) : NO_VERSION,
                Scripts.bytes(generation.id()));
    }

    Lifetimes lifetimes() {
        return lifetimes;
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
