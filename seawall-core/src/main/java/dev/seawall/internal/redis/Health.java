package dev.seawall.internal.redis;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.SeawallException;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers why Redis is not in use, and logs each change once, not each attempt. */
final class Health {
    private static final Logger log = LoggerFactory.getLogger(Health.class);
    private static final Duration REMINDER = Duration.ofMinutes(1);
    private static final String NOT_YET = "Redis is not in use yet";
    private static final int MAX_FINDINGS = 64;

    /** In the order of how much they say. Until a server recovers, only a graver one is logged. */
    private enum Trouble {
        UNASKED,
        DOWN,
        MISCONFIGURED
    }

    private final Clock clock;
    private final Map<String, Trouble> troubles = new ConcurrentHashMap<>();
    private final Set<List<String>> findings = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(MAX_FINDINGS)
            .executor(Runnable::run)
            .<List<String>, Boolean>build()
            .asMap());
    private final AtomicLong deniedAt = new AtomicLong(Clock.NEVER);
    private final AtomicLong fullAt = new AtomicLong(Clock.NEVER);
    private volatile CompletableFuture<Void> firstFailure = new CompletableFuture<>();
    private volatile String lastProblem = NOT_YET;
    private volatile boolean suspended;

    Health(Clock clock) {
        this.clock = clock;
    }

    static String nameOf(Endpoint server) {
        return server.equals(Endpoint.IN_PROCESS) ? "The store of this local node" : "Redis at " + server;
    }

    void failed(String server, Throwable failure) {
        if (isOfSuspension(failure)) {
            return;
        }
        String misconfiguration = Misconfiguration.behind(failure);
        String problem = problem(server, failure);
        lastProblem = problem;
        if (misconfiguration == null) {
            if (worsens(server, Trouble.DOWN)) {
                log.warn(
                        "{}. Reads go to the database until it is back, unless the outbox's coverOutages or a cache's"
                                + " serveStaleFor answers them from memory.{}",
                        problem,
                        Causes.isVague(failure) ? " The client reported: " + Failures.describe(failure) : "");
            }
            firstFailure.complete(null);
        } else {
            if (worsens(server, Trouble.MISCONFIGURED)) {
                log.error("{}. Reads go to the database until this is corrected.", problem);
            }
            firstFailure.completeExceptionally(new SeawallException(problem));
        }
    }

    /** The primaries are in use, and whoever would tell of their successors cannot be asked. */
    void cannotAsk(String source, Throwable failure) {
        if (isOfSuspension(failure)) {
            return;
        }
        String misconfiguration = Misconfiguration.behind(failure);
        String line = "{} cannot be asked: {}. A failover would be missed.";
        if (misconfiguration != null && worsens(source, Trouble.MISCONFIGURED)) {
            log.error(line, source, misconfiguration);
        } else if (worsens(source, Trouble.UNASKED)) {
            log.warn(line, source, clause(failure));
        }
    }

    /** A server that is in use answered a command with an error, which its sender takes for a miss. */
    void refused(Endpoint server, Throwable failure) {
        String misconfiguration = Misconfiguration.behind(failure);
        if (misconfiguration != null && isDue(deniedAt)) {
            log.error("{} refuses commands that the cache needs: {}.", nameOf(server), misconfiguration);
        } else if (Failures.isOutOfMemory(failure) && isDue(fullAt)) {
            log.warn(
                    "{} is out of memory. Invalidations land, but nothing new is cached there. Set maxmemory-policy"
                            + " to volatile-lru, or raise maxmemory.",
                    nameOf(server));
        }
    }

    void recovered(String server) {
        if (troubles.remove(server) != null) {
            log.info("{} is in use again", server);
        }
    }

    void forget(String server) {
        troubles.remove(server);
    }

    /** Says what a handshake found, unless an earlier one found the same. */
    void found(Endpoint server, List<String> costs) {
        if (!findings.add(costs)) {
            return;
        }
        if (server.equals(Endpoint.IN_PROCESS)) {
            log.info(
                    "Seawall is local and uses no Redis. No other process sees its entries, writes or locks, so run only one.");
        } else if (costs.isEmpty()) {
            log.info("{} is one process, with client tracking and atomic scripts", nameOf(server));
        } else {
            log.warn("{} has limits. {}", nameOf(server), String.join(" ", costs));
        }
    }

    /** Until {@link #resume}, a connection that closes or cannot be opened is no trouble. */
    void suspend() {
        suspended = true;
        lastProblem = "The node is suspended";
    }

    void resume() {
        firstFailure = new CompletableFuture<>();
        lastProblem = NOT_YET;
        suspended = false;
    }

    CompletableFuture<Void> firstFailure() {
        return firstFailure;
    }

    String lastProblem() {
        return lastProblem;
    }

    /** An attempt from the suspension can be reported after it has ended. */
    private boolean isOfSuspension(Throwable failure) {
        return suspended || Failures.describe(failure).equals(Connector.NOT_CONNECTING);
    }

    private boolean worsens(String server, Trouble trouble) {
        Trouble before = troubles.get(server);
        boolean worse = before == null || before.compareTo(trouble) < 0;
        if (worse) {
            troubles.put(server, trouble);
        }
        return worse;
    }

    private boolean isDue(AtomicLong loggedAt) {
        long now = clock.now();
        long last = loggedAt.get();
        return now - last >= REMINDER.toNanos() && loggedAt.compareAndSet(last, now);
    }

    static String problem(String server, Throwable failure) {
        return server + " cannot be used: " + clause(failure);
    }

    /** It goes into a sentence that has its own full stop. */
    private static String clause(Throwable failure) {
        return Causes.of(failure).replaceFirst("\\.$", "");
    }
}
