package dev.seawall.internal.entry;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * What Redis knew of a key's writes at one moment. A value that was read after that moment may be put for as long as the
 * key keeps this version. Unlike a lease, a version keeps nobody waiting, so it does no harm if no put follows.
 */
public final class EntryVersion {
    private static final Script PUT = Scripts.onEntry("put_if_unchanged.lua");
    private static final byte[] NO_VERSION = {};

    private final String key;
    private final byte[] token;
    private final WriteHistory history;

    EntryVersion(String key, Generation generation, Lifetimes lifetimes, Reply reply, long readAt) {
        this.key = key;
        token = reply.bytes(0);
        history = new WriteHistory(
                reply.link(),
                generation,
                readAt,
                reply.integer(1),
                reply.integer(2),
                WriteToken.UNKNOWN,
                lifetimes.tombstone());
    }

    public String key() {
        return key;
    }

    public Generation generation() {
        return history.generation();
    }

    public long readAt() {
        return history.readAt();
    }

    public boolean isSameAs(EntryVersion other) {
        return Arrays.equals(token, other.token)
                && generation().id() == other.generation().id();
    }

    public int fingerprint() {
        return 31 * Arrays.hashCode(token) + generation().id();
    }

    /** After a failover, Redis may have the version again and lack the write that ended it. */
    byte[] tokenIfTrusted() {
        return history.link().isTrusted() ? token : NO_VERSION;
    }

    /** Returns the command that ends a write which needed no mark, with values that date from a local instant. */
    public Command put(WriteToken write, List<PutValue> values, long datesFrom) {
        return PUT.on(
                key,
                PutValue.arguments(
                        values,
                        write.bytes,
                        history.memory().toMillis(),
                        Scripts.bytes(generation().id()),
                        history.isQuietSince(datesFrom) ? token : NO_VERSION,
                        Scripts.bytes(digestOf(values))));
    }

    /** Never zero, which stands for no put yet. */
    private static int digestOf(List<PutValue> values) {
        CRC32C digest = new CRC32C();
        values.stream().sorted(Comparator.comparingInt(PutValue::shape)).forEach(value -> {
            digest.update(Scripts.bytes(value.shape()));
            digest.update(value.payload());
        });
        return digest.getValue() == 0 ? 1 : (int) digest.getValue();
    }
}
