package dev.seawall.internal.entry;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One shape of the value that a write leaves behind.
 *
 * @param recordsTtl whether the entry holds the TTL too
 * @param stale for how long it is kept past its TTL
 */
@SuppressWarnings("ArrayRecordComponent")
public record PutValue(int shape, byte[] payload, Duration ttl, boolean recordsTtl, Duration stale) {
    private static final int MAX_SHAPES = 4;

    public PutValue withPayload(byte[] other) {
        return new PutValue(shape, other, ttl, recordsTtl, stale);
    }

    /** Returns a script's own arguments, followed by four for each value and for each record of a TTL. */
    static Object[] arguments(List<PutValue> values, Object... first) {
        List<Object> arguments = new ArrayList<>(List.of(first));
        for (PutValue value : values.subList(0, Math.min(values.size(), MAX_SHAPES))) {
            long ttlMillis = Math.max(1, value.ttl.toMillis());
            if (value.recordsTtl) {
                arguments.addAll(List.of(Scripts.bytes(Entry.TTL_SHAPE), Scripts.bytes(ttlMillis), ttlMillis, 0));
            }
            arguments.addAll(List.of(Scripts.bytes(value.shape), value.payload, ttlMillis, value.stale.toMillis()));
        }
        return arguments.toArray();
    }
}
