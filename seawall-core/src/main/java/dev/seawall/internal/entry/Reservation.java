package dev.seawall.internal.entry;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A write's mark that lets it leave a value behind. Redis cancels it when another write touches the key. */
public final class Reservation {
    private static final Script PUT = Scripts.onEntry("put.lua");
    private static final int MAX_SHAPES = 4;

    private final String key;
    private final long token;
    private final Lifetimes lifetimes;
    private final WriteHistory history;

    /** One shape of the value, and for how long it is kept past its TTL. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Value(int shape, byte[] payload, Duration ttl, Duration stale) {}

    Reservation(String key, long token, Lifetimes lifetimes, Reply reply, long madeAt) {
        this.key = key;
        this.token = token;
        this.lifetimes = lifetimes;
        history = new WriteHistory(reply.link(), madeAt, reply.integer(0), reply.integer(1), lifetimes.tombstone());
    }

    /** Returns whether a value that dates from a local instant can have missed no write from before the reservation. */
    public boolean covers(long instant, Generation generation) {
        return history.isQuietSince(instant, generation);
    }

    /** Returns the command that ends the write with these values. */
    public Command put(Generation generation, List<Value> values) {
        List<Object> arguments = new ArrayList<>(
                List.of(Scripts.bytes(token), lifetimes.tombstone().toMillis(), Scripts.bytes(generation.id())));
        arguments.addAll(argumentsOf(values));
        return PUT.on(key, arguments.toArray());
    }

    static List<Object> argumentsOf(List<Value> values) {
        List<Object> arguments = new ArrayList<>();
        values.stream()
                .limit(MAX_SHAPES)
                .forEach(value -> arguments.addAll(List.of(
                        Scripts.bytes(value.shape()),
                        value.payload(),
                        Math.max(1, value.ttl().toMillis()),
                        value.stale().toMillis())));
        return arguments;
    }
}
