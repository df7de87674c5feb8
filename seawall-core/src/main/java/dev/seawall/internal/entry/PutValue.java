package dev.seawall.internal.entry;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One shape of the value that a write leaves behind.
 *
 * @param stale for how long it is kept past its TTL
 */
@SuppressWarnings("ArrayRecordComponent")
public record PutValue(int shape, byte[] payload, Duration ttl, Duration stale) {
    private static final int MAX_SHAPES = 4;

    /** Returns a script's own arguments, followed by four for each value. */
    static Object[] arguments(List<PutValue> values, Object... first) {
        List<Object> arguments = new ArrayList<>(List.of(first));
        for (PutValue value : values.subList(0, Math.min(values.size(), MAX_SHAPES))) {
            arguments.add(Scripts.bytes(value.shape));
            arguments.add(value.payload);
            arguments.add(Math.max(1, value.ttl.toMillis()));
            arguments.add(value.stale.toMillis());
        }
        return arguments.toArray();
    }
}
