package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.InvalidationCounter;
import io.lettuce.core.cluster.SlotHash;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Client tracking on one connection.
 *
 * <p>Replies and pushes are handled on the connection's one thread, in the order in which Redis sent them. A watch is
 * armed as the read's reply is handled, so a push for an earlier change cannot fire it, and a push for a later one
 * cannot miss it, however long the reader takes to use the reply.
 */
final class Tracker {
    /** Weak, so that a watch lasts exactly as long as a copy or a waiter needs it. */
    private final Cache<String, Watch> watches =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    /** A watch holds only while its slot's session is the one that it was armed in. */
    private final AtomicIntegerArray sessions = new AtomicIntegerArray(SlotHash.SLOT_COUNT);

    /** The slots that may have a watch. Only the connection's thread touches it. */
    private final BitSet watchedSlots = new BitSet(SlotHash.SLOT_COUNT);

    final InvalidationCounter invalidations;
    private volatile long confirmedAt = Clock.NEVER;

    Tracker(InvalidationCounter invalidations) {
        this.invalidations = invalidations;
    }

    Watch arm(String key) {
        Watch watch = watches.getIfPresent(key);
        if (watch == null || watch.isBroken()) {
            int slot = SlotHash.getSlot(key.getBytes(UTF_8));
            watchedSlots.set(slot);
            watch = new Watch(this, slot, sessions.get(slot));
            watches.put(key, watch);
        }
        return watch;
    }

    void changed(String key) {
        Watch watch = watches.asMap().remove(key);
        if (watch != null) {
            watch.fire();
        }
    }

    void flushed() {
        breakSlots(watchedSlots);
    }

    /**
     * Asks which slots the server still owns, and breaks the watches on all others. After an atomic migration, the new
     * owner takes writes long before the old one has pushed the last of the keys that it gave away.
     *
     * <p>The old owner holds up writes from before the handover until it has heard of it. A heartbeat is a write, so an
     * answer that follows a heartbeat's knows of every handover before that heartbeat was sent.
     */
    CompletableFuture<Void> checkSlots(Connection connection) {
        return connection.send(ClusterNodes.COMMAND, reply -> {
            BitSet lost = (BitSet) watchedSlots.clone();
            lost.andNot(ClusterNodes.of(reply).ownSlots());
            if (!lost.isEmpty()) {
                watchedSlots.andNot(lost);
                breakSlots(lost);
            }
            return null;
        });
    }

    /** Breaks every watch on these slots, in a time that does not depend on how many watches there are. */
    void breakSlots(BitSet slots) {
        slots.stream().forEach(sessions::incrementAndGet);
        invalidations.add();
    }

    void confirm(long heartbeatSentAt) {
        confirmedAt = heartbeatSentAt;
    }

    long confirmedAt() {
        return confirmedAt;
    }

    int sessionOf(int slot) {
        return sessions.get(slot);
    }
}
