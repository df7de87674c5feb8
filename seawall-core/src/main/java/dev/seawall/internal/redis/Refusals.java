package dev.seawall.internal.redis;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which servers answer and yet will not store. Heartbeats go on there, so nothing else would tell. */
public final class Refusals {
    /** A server on the edge of its memory takes some values and refuses others. */
    private static final long AT_LEAST = Duration.ofSeconds(3).toNanos();

    /** A server that is sent nothing more cannot show that it has recovered. */
    private static final long AT_MOST = Duration.ofMinutes(1).toNanos();

    private final Map<Endpoint, Refusal> byServer = new ConcurrentHashMap<>();
    private final Clock clock;

    /** A server's latest refusal, with a sentence that says why. */
    public record Refusal(String reason, boolean isFull, long at) {}

    Refusals(Clock clock) {
        this.clock = clock;
    }

    void note(Endpoint server, Throwable failure) {
        String cause = Causes.ofRefusal(failure);
        if (cause != null) {
            String reason = Health.nameOf(server) + " refuses to store: " + cause;
            byServer.put(server, new Refusal(reason, Failures.isOutOfMemory(failure), clock.now()));
        }
    }

    /** Notes that a server has stored a value. */
    public void stored(Link link) {
        if (!byServer.isEmpty()) {
            byServer.computeIfPresent(
                    link.connection().endpoint(), (server, last) -> clock.now() - last.at() > AT_LEAST ? null : last);
        }
    }

    public Optional<Refusal> latest() {
        byServer.values().removeIf(refusal -> clock.now() - refusal.at() > AT_MOST);
        return byServer.values().stream().max(Comparator.comparingLong(Refusal::at));
    }
}
