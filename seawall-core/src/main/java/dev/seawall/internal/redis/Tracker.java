package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.News;
import io.lettuce.core.api.push.PushListener;
import io.lettuce.core.api.push.PushMessage;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Client tracking on one connection.
 *
 * <p>Replies and pushes are handled on the connection's one thread, in the order in which Redis sent them. A watch is
 * armed as the read's reply is handled, so a push for an earlier change cannot fire it, and a push for a later one
 * cannot miss it, however long the reader takes to use the reply.
 */
final class Tracker implements PushListener {
    /** Weak, so that a watch lasts exactly as long as a copy or a waiter needs it. */
    private final Cache<String, Watch> watches =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    private final AtomicInteger session = new AtomicInteger();
    final News news;
    private volatile long confirmedAt = Clock.NEVER;

    Tracker(News news) {
        this.news = news;
    }

    Watch arm(String key) {
        Watch watch = watches.getIfPresent(key);
        if (watch == null || watch.isBroken()) {
            watch = new Watch(this, session.get());
            watches.put(key, watch);
        }
        return watch;
    }

    @Override
    public void onPushMessage(PushMessage message) {
        if (!message.getType().equals("invalidate")) {
            return;
        }
        if (!(message.getContent().get(1) instanceof List<?> keys)) {
            breakAll();
            return;
        }
        for (Object key : keys) {
            Watch watch = watches.asMap().remove(UTF_8.decode((ByteBuffer) key).toString());
            if (watch != null) {
                watch.fire();
            }
        }
    }

    /** Breaks every watch, in constant time. */
    void breakAll() {
        session.incrementAndGet();
        news.add();
    }

    void confirm(long heartbeatSentAt) {
        confirmedAt = heartbeatSentAt;
    }

    long confirmedAt() {
        return confirmedAt;
    }

    int session() {
        return session.get();
    }
}
