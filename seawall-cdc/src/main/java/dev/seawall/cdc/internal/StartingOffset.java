package dev.seawall.cdc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** An offset store that begins with the offset in its engine's settings. The durable position is kept in Redis. */
public final class StartingOffset extends MemoryOffsetBackingStore {
    /** The setting that holds the offset, as JSON. */
    public static final String SETTING = "offset.storage.start";

    private byte[] start = {};

    @Override
    public void configure(WorkerConfig config) {
        start = requireNonNull(config.originalsStrings().get(SETTING)).getBytes(UTF_8);
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
        return executor.submit(() -> keys.stream()
                .collect(Collectors.toMap(key -> key, key -> data.getOrDefault(key, ByteBuffer.wrap(start)))));
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connectorName) {
        return Set.of();
    }
}
