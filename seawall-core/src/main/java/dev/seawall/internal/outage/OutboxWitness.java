package dev.seawall.internal.outage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Mode;
import dev.seawall.Outbox;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the outbox's log of writes while Redis is silent, so that the polls can vouch for local copies as heartbeats do.
 *
 * <p>A write is in the log by the time it returns, and stays there for some seconds after Redis has it. So a poll that began
 * at t shows every write that returned before t and that Redis did not report in time. Nothing is polled while Redis answers.
 *
 * <p>That holds only if every node logs its writes, which this one knows as of its last heartbeat. A node that is cut off
 * alone hears no more, so those that still reach Redis tell it, through the log, of a newcomer that does not and of a kill switch.
 */
public final class OutboxWitness {
    /** The command line, change capture and a plain {@code DEL} leave no row, so a copy is not vouched for beyond this age. */
    static final Duration LONGEST_COVER = Duration.ofMinutes(5);

    private static final Logger log = LoggerFactory.getLogger(OutboxWitness.class);
    private static final int POLLS_PER_WINDOW = 4;
    private static final int STEPS_PER_POLL = 4;
    private static final Duration SLOWEST = Duration.ofMillis(500);
    private static final Duration FASTEST = Duration.ofMillis(20);
    private static final long RENEW_SUSPENSIONS = Outbox.WriteLog.RETENTION.toNanos() / 3;

    private final Outbox.WriteLog writes;
    private final Outages outages;
    private final BooleanSupplier everyNodeLogs;
    private final Keyspace keyspace;
    private final Clock clock;
    private final Threads threads;
    private final AtomicLong period = new AtomicLong(SLOWEST.toNanos());
    private final Set<String> switchedOff = ConcurrentHashMap.newKeySet();

    private volatile boolean hasCaches;
    private volatile boolean polling;
    private volatile @Nullable Coverage coverage;
    private volatile @Nullable Throwable pollFailure;
    private volatile long suspendedAt = Clock.NEVER;
    private volatile @Nullable State latestState;

    // Only the timer touches these.
    private long polledAt = Clock.NEVER;
    private boolean everyNodeLogged = true;
    private boolean hasReachedRedis;
    private final Set<State> reported = EnumSet.noneOf(State.class);

    private enum State {
        COVERING,
        FOREIGN_NODE,
        SUSPENDED,
        SLOW,
        UNREADABLE
    }

    OutboxWitness(
            Outbox.WriteLog writes,
            Outages outages,
            BooleanSupplier everyNodeLogs,
            Keyspace keyspace,
            Clock clock,
            Threads threads) {
        this.writes = writes;
        this.outages = outages;
        this.everyNodeLogs = everyNodeLogs;
        this.keyspace = keyspace;
        this.clock = clock;
        this.threads = threads;
        threads.timer().execute(this::repeat);
    }

    <V> CacheWitness<V> cover(CacheSettings<?, V> settings, CacheKeys<?> keys, CacheGroup group, LocalCopies<V> local) {
        String name = settings.name();
        period.accumulateAndGet(
                Math.max(FASTEST.toNanos(), settings.maxStaleness().toNanos() / POLLS_PER_WINDOW), Math::min);
        hasCaches = true;
        group.onMode(mode -> {
            if (mode == Mode.NORMAL) {
                switchedOff.remove(name);
            } else if (switchedOff.add(name)) {
                suspendedAt = Clock.NEVER;
            }
        });
        return new CacheWitness<>(this, outages, settings, keys, local, keyspace);
    }

    /** Returns whether Redis is out, and recent polls vouch for the copies that no write has touched. */
    boolean isCovering() {
        Coverage known = coverage;
        return known != null
                && outages.isConfirmed()
                && clock.now() - known.until() < longestPollAge()
                && !known.isSuspended();
    }

    /** Returns a sentence that says why it is not covering an outage. */
    String obstacle() {
        State state = latestState;
        if (!hasCaches) {
            return "It covers only BOUNDED caches, and this node has none.";
        }
        if (state == null) {
            return "It begins once Redis has missed its heartbeats and the table has been polled.";
        }
        return switch (state) {
            case FOREIGN_NODE ->
                "Either a node without that setting was live just before the outage, or this node has not reached Redis since it started.";
            case SUSPENDED ->
                "Another node has seen a node without that setting, or could not store the rows of its writes.";
            case COVERING, SLOW -> "Polls of its table take too long. The database may be slow, or the pool too small.";
            case UNREADABLE -> "Its table cannot be read. The log says why.";
        };
    }

    @Nullable
    Coverage coverage() {
        return coverage;
    }

    private void repeat() {
        if (threads.isClosing()) {
            return;
        }
        Futures.detach(
                threads.timer().delay(period.get() / STEPS_PER_POLL).thenRunAsync(this::repeat, threads.timer()));
        long now = clock.now();
        boolean everyNode = everyNodeLogs.getAsBoolean();
        // A heartbeat is sent each period or sooner. One that is half a period late leaves time for the first poll.
        boolean silent = outages.isSilentFor(period.get() * 3 / 2);
        if (!polling) {
            if (everyNode && silent && hasCaches) {
                pollIfDue(now);
            } else {
                endCoverage(everyNode, now);
            }
        }
        // What it has learned holds through an outage of its own, since a node that was cut off earlier does not know
        // it.
        hasReachedRedis |= !outages.isConfirmed();
        if (hasReachedRedis) {
            suspendOthers(everyNode, now);
        }
        if (silent && hasCaches && outages.isConfirmed()) {
            report(stateAt(now, everyNode));
        } else {
            reported.clear();
            latestState = null;
        }
    }

    private void pollIfDue(long now) {
        if (now - polledAt >= period.get()) {
            polledAt = now;
            polling = true;
            Futures.whenDone(Futures.attempt(writes::poll).thenAccept(rows -> add(rows, now)), (added, failure) -> {
                pollFailure = failure;
                polling = false;
            });
        }
    }

    /** Runs on the thread of the poll, since a long backlog would hold up heartbeats. */
    private void add(List<Outbox.WriteLog.Row> rows, long begunAt) {
        long now = clock.now();
        Coverage known = coverage;
        Coverage next = known != null && known.isContinuedAt(now) ? known : new Coverage(keyspace, now);
        next.add(rows, begunAt, now);
        coverage = next;
    }

    private void endCoverage(boolean everyNode, long now) {
        Coverage known = coverage;
        if (known != null && !(everyNode && known.isContinuedAt(now))) {
            coverage = null;
        }
        pollFailure = null;
    }

    private void suspendOthers(boolean everyNode, long now) {
        boolean newcomer = everyNodeLogged && !everyNode;
        everyNodeLogged = everyNode;
        if (newcomer || now - suspendedAt >= RENEW_SUSPENSIONS) {
            suspendedAt = now;
            if (everyNode) {
                switchedOff.forEach(writes::suspend);
            } else {
                writes.suspend(null);
            }
        }
    }

    /** Returns null while a poll that will tell is on its way. */
    private @Nullable State stateAt(long now, boolean everyNode) {
        Coverage known = coverage;
        if (!everyNode) {
            return State.FOREIGN_NODE;
        } else if (pollFailure != null) {
            return State.UNREADABLE;
        } else if (polling && now - polledAt > longestPollAge()) {
            return State.SLOW;
        } else if (isCovering()) {
            return State.COVERING;
        }
        return known != null && known.isSuspended() ? State.SUSPENDED : null;
    }

    private long longestPollAge() {
        return POLLS_PER_WINDOW * period.get();
    }

    /** Logs each state once in an outage. */
    private void report(@Nullable State state) {
        Throwable failure = pollFailure;
        if (state != null) {
            latestState = state;
        }
        if (state == null || !reported.add(state)) {
            return;
        }
        switch (state) {
            case COVERING -> log.info("Redis is away, and the outbox keeps this node's local entries current");
            case FOREIGN_NODE ->
                log.warn("The outbox does not cover this outage. Either a node without coverOutages was live in the"
                        + " minute before it, or this node has not reached Redis since it started.");
            case SUSPENDED ->
                log.warn("The outbox does not cover this outage for now. Another node has seen a node without"
                        + " coverOutages, or could not store the rows of its writes.");
            case SLOW ->
                log.warn(
                        "The outbox does not cover this outage while its polls take over {} ms. Is the pool too small?",
                        NANOSECONDS.toMillis(longestPollAge()));
            case UNREADABLE ->
                log.warn(
                        "The outbox does not cover this outage while it cannot be polled. {}",
                        failure == null ? "" : Futures.causeOf(failure).getMessage());
        }
    }
}
