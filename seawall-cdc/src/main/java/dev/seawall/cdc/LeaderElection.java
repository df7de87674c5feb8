package dev.seawall.cdc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.HeldLock;
import dev.seawall.SeawallException;
import dev.seawall.SeawallLock;
import dev.seawall.cdc.ChangeCapture.State;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for the lock, and runs sessions while it has it. After a failure it lets another node try. */
final class LeaderElection implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
    private static final int INTERVALS_PER_TURN = 5;
    private static final Duration HEALTHY_RUN = Duration.ofSeconds(30);
    private static final Duration CLEAR_WAIT = Duration.ofSeconds(5);
    private static final int MOST_DOUBLINGS = 5;
    private static final int READS_BEFORE_SKIPPING = 3;

    private final CaptureSettings plan;
    private final Progress progress;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable Future<HeldLock> waiting;
    private volatile @Nullable Sql connection;
    private int failures;
    private int failedReads;
    private long advancesAtFailedRead;

    LeaderElection(CaptureSettings plan, Progress progress) {
        this.plan = plan;
        this.progress = progress;
    }

    @Override
    public void run() {
        try {
            while (isOpen()) {
                try {
                    takeTurn();
                } catch (OutOfMemoryError heapIsFull) {
                    // Nothing here may allocate.
                    progress.state = State.RETRYING;
                    NANOSECONDS.sleep(plan.interval().toNanos());
                }
            }
        } catch (InterruptedException | IllegalStateException seawallIsClosed) {
            LOG.info("Change capture '{}' ends, since its Seawall is closed or its thread interrupted.", plan);
        } finally {
            progress.state = State.CLOSED;
        }
    }

    private void takeTurn() throws InterruptedException {
        HeldLock held = awaitLock();
        if (held != null && !lead(held)) {
            long pause = plan.interval().toNanos() << Math.min(failures - 1, MOST_DOUBLINGS);
            boolean unused = closed.await(pause, NANOSECONDS);
        }
    }

    void close() {
        closed.countDown();
        Future<HeldLock> wait = waiting;
        if (wait != null) {
            wait.cancel(false);
        }
        abortQuery();
    }

    private @Nullable HeldLock awaitLock() throws InterruptedException {
        Future<HeldLock> wait = plan.lock().acquireAsync(plan.interval().multipliedBy(INTERVALS_PER_TURN));
        waiting = wait;
        if (!isOpen()) {
            wait.cancel(false);
        }
        try {
            return wait.get();
        } catch (CancellationException closing) {
            return null;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SeawallLock.NotAcquiredException) {
                progress.state = State.STANDBY;
                clearUncovered();
            } else if (e.getCause() instanceof IllegalStateException seawallIsClosed) {
                throw seawallIsClosed;
            } else {
                progress.problem = "The lock cannot be taken: " + e.getCause();
                boolean unused = closed.await(plan.interval().toNanos(), NANOSECONDS);
            }
            return null;
        }
    }

    /** A cache whose rules the capturing node lacks would otherwise miss every change for as long as that node lives. */
    private void clearUncovered() throws InterruptedException {
        try {
            Position position = plan.storedPosition();
            RuleCoverage coverage = position == null ? null : new RuleCoverage(plan, position);
            if (coverage == null || coverage.uncovered().isEmpty()) {
                progress.problem = null;
                return;
            }
            if (!coverage.problem().equals(progress.problem)) {
                LOG.warn("Change capture '{}' is on standby. {}", plan, coverage.problem());
            }
            progress.problem = coverage.problem();
            coverage.uncovered().deliver(plan.seawall()).get(CLEAR_WAIT.toNanos(), NANOSECONDS);
            progress.resets.increment();
        } catch (SeawallException | ExecutionException | TimeoutException e) {
            LOG.debug(
                    "Change capture '{}' cannot reach Redis, and compares its rules again after the next turn",
                    plan,
                    e);
        }
    }

    /** Returns false after a failure. */
    private boolean lead(HeldLock held) throws InterruptedException {
        BooleanSupplier wanted = () -> isOpen() && held.isHeld();
        long began = System.nanoTime();
        if (progress.state == State.STANDBY) {
            progress.caughtUpAt = began;
        }
        try {
            held.onLoss(this::abortQuery);
            while (wanted.getAsBoolean()) {
                runSession(wanted);
            }
        } catch (SQLException | RuntimeException | LinkageError failure) {
            if (wanted.getAsBoolean()) {
                record(failure, Duration.ofNanos(System.nanoTime() - began));
                return false;
            }
        } finally {
            release(held);
        }
        progress.state = State.STANDBY;
        return true;
    }

    private void runSession(BooleanSupplier wanted) throws SQLException, InterruptedException {
        progress.state = State.STARTING;
        if (failedReads >= READS_BEFORE_SKIPPING) {
            LOG.error("Change capture '{}' cannot read on from its position, and gives that up.", plan);
            plan.position().delete();
            failedReads = 0;
        }
        try (Sql sql = new Sql(plan.database())) {
            connection = sql;
            if (wanted.getAsBoolean()) {
                new Session(plan, DatabaseLog.of(plan, sql), progress, wanted).run();
            }
        } finally {
            connection = null;
        }
    }

    private void record(Throwable failure, Duration ran) {
        if (ran.compareTo(HEALTHY_RUN) > 0) {
            failures = 0;
        }
        failures++;
        if (failure instanceof Reader.Failure) {
            // A reader that has moved the position since its last failure is not stuck at one event.
            failedReads = progress.advances.sum() == advancesAtFailedRead ? failedReads + 1 : 1;
            advancesAtFailedRead = progress.advances.sum();
        }
        progress.problem = failure.toString();
        progress.state = State.RETRYING;
        LOG.error("Change capture '{}' has failed, and will be tried again.", plan, failure);
    }

    private void release(HeldLock held) {
        try {
            held.close();
        } catch (HeldLock.LostException lost) {
            LOG.warn("Change capture '{}' has lost its lock: {}", plan, lost.getMessage());
        }
    }

    private void abortQuery() {
        Sql sql = connection;
        try {
            if (sql != null) {
                sql.abort();
            }
        } catch (SQLException e) {
            LOG.debug("The connection of change capture '{}' could not be aborted", plan, e);
        }
    }

    private boolean isOpen() {
        return closed.getCount() > 0;
    }
}
