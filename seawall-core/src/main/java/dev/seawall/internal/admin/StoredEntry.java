package dev.seawall.internal.admin;

import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.generation.TaggedPayload;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Redis holds under an entry's key, as the core's own Lua parser reads it. Times are on Redis's clock.
 *
 * @param lastWrite when the last write ended, or 0 if that is not on record
 * @param leaseGeneration that of the live lease, or null if there is none
 */
public record StoredEntry(
        Kind kind,
        long now,
        long ttlMillis,
        long bytes,
        long lastWrite,
        long marks,
        @Nullable Integer leaseGeneration,
        List<Value> values) {
    static final Script DESCRIBE = Script.timed(Entry.class, "entry.lua", "/dev/seawall/internal/admin/describe.lua");
    private static final int HEAD = 8;
    private static final int PER_VALUE = 5;

    public enum Kind {
        NOTHING,
        FOREIGN,
        ENTRY
    }

    /**
     * One of no bytes means "no such row".
     *
     * @param tags those that its loader or its put named
     * @param tagGeneration the sum of their generations when it was stored
     */
    public record Value(
            int generation, long deadline, long bytes, boolean compressed, List<String> tags, int tagGeneration) {
        public boolean isProvisional() {
            return new Entry.Value(deadline, ByteBuffer.allocate(0), null).isProvisional();
        }
    }

    static StoredEntry of(Reply reply) {
        List<Value> values = new ArrayList<>();
        for (int at = HEAD; at < reply.items().size(); at += PER_VALUE) {
            TaggedPayload tagged = TaggedPayload.parse(ByteBuffer.wrap(reply.bytes(at + 4)));
            values.add(new Value(
                    (int) reply.integer(at),
                    reply.integer(at + 1),
                    reply.integer(at + 2),
                    reply.integer(at + 3) == 1,
                    tagged == null ? List.of() : tagged.header().names(),
                    tagged == null ? 0 : tagged.header().generation()));
        }
        return new StoredEntry(
                Kind.values()[(int) reply.integer(0)],
                reply.integer(1),
                reply.integer(2),
                reply.integer(3),
                reply.integer(4),
                reply.integer(5),
                reply.integer(6) == 1 ? (int) reply.integer(7) : null,
                values);
    }
}
