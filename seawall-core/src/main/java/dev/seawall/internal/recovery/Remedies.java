package dev.seawall.internal.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * What a node does about writes that no node can replay. {@code evidence.lua} chooses, and each remedy logs one line with
 * the evidence that it gives. Only the timer may call these methods.
 */
final class Remedies {
    private static final Logger log = LoggerFactory.getLogger(Remedies.class);
    private static final Pattern SUSPICION = Pattern.compile("(\\d{1,15}) (.*)");
    private static final int NAMES_SHOWN = 20;

    /** The database may be away too, and then Redis is all that there is. */
    private static final Duration RELAY_WAIT = Duration.ofSeconds(3);

    /** Each shard of a Cluster comes to the same suspicion, within about this time. */
    private static final Duration SAME_SUSPICION = Duration.ofSeconds(2);

    /** A suspicion stays on record, and is not worth a warning at every later start. */
    private static final Duration OLD_NEWS = Duration.ofDays(1);

    private final Journal journal;
    private final Generations generations;
    private final Supplier<CompletableFuture<Void>> relay;
    private final Clock clock;
    private final Timer timer;

    private long suspectedAt = Clock.NEVER;
    private String suspectedFor = "";

    Remedies(
            Journal journal,
            Generations generations,
            Supplier<CompletableFuture<Void>> relay,
            Clock clock,
            Timer timer) {
        this.journal = journal;
        this.generations = generations;
        this.relay = relay;
        this.clock = clock;
        this.timer = timer;
    }

    /** Completes with whether Redis acknowledged it. A first start on an empty Redis is not worth a warning. */
    CompletableFuture<Boolean> clearAll(Link shard, String evidence, boolean isFirstStart) {
        log.atLevel(isFirstStart ? Level.DEBUG : Level.WARN)
                .log("Every cache is cleared. Evidence: at {}, {}.", shard, evidence);
        return journal.deliver(generations.newEpoch());
    }

    /** Clears the caches that are in use for writes, and completes with whether Redis acknowledged it. */
    CompletableFuture<Boolean> clearWritten(Link shard, String membersKey, String evidence) {
        WrittenCaches written = journal.written();
        return written.merge(shard, membersKey)
                .thenComposeAsync(merged -> merged ? clear(written, shard, evidence) : completedFuture(false), timer);
    }

    private CompletableFuture<Boolean> clear(WrittenCaches written, Link shard, String evidence) {
        Set<String> names = written.names();
        if (names == null) {
            return clearAll(
                    shard, evidence + "; version 0.1.0 ran in the past day, and kept no record of its writes", false);
        }
        if (names.isEmpty()) {
            return completedFuture(true);
        }
        log.warn(
                "The caches that were written in the past day are cleared: {}{}. Evidence: at {}, {}.",
                names.stream().limit(NAMES_SHOWN).collect(joining("', '", "'", "'")),
                names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "",
                shard,
                evidence);
        return journal.deliver(generations.clearOf(names));
    }

    /** Takes on a shard's latest suspicion, which is a time on its clock and the evidence. The link must be trusted. */
    void suspect(Link shard, String suspicion) {
        Matcher parts = SUSPICION.matcher(suspicion);
        if (!parts.matches()) {
            return;
        }
        long redisMillis = Long.parseLong(parts.group(1));
        long at = Math.min(clock.now(), shard.toLocal(redisMillis));
        String evidence = parts.group(2);
        if (at > suspectedAt + (evidence.equals(suspectedFor) ? SAME_SUSPICION.toNanos() : 0)) {
            suspectedAt = at;
            suspectedFor = evidence;
            generations.suspectUpTo(at);
            log.atLevel(clock.now() - at < OLD_NEWS.toNanos() ? Level.WARN : Level.DEBUG)
                    .log(
                            "Entries from before {} are suspect: they are served, and reloaded at a slow pace."
                                    + " Evidence: at {}, {}.",
                            Instant.ofEpochMilli(redisMillis),
                            shard,
                            evidence);
        }
    }

    /** Trusts a link, which the relay needs, and keeps reads off Redis until the relay has delivered what a vanished node left. */
    void awaitRelay(Link shard, Runnable trust) {
        CompletableFuture<Void> relayed = new CompletableFuture<>();
        journal.withholdAllUntil(timer.until(relayed, RELAY_WAIT.toNanos()));
        trust.run();
        log.debug("A node with an outbox did not come back to {}. The relay delivers its writes.", shard);
        Futures.relay(Futures.attempt(relay), relayed);
    }
}
