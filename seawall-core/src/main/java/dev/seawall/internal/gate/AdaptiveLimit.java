package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many loads may run at once. It searches for the concurrency at which the database answers the most loads.
 *
 * <p>The search goes in rounds: move the limit, let the running loads turn over, then measure latency. Throughput is
 * concurrency divided by latency, so if latency moved clearly less than the limit did, a higher limit is better.
 * Otherwise a lower one is. A step that did not pay is taken back and halved; it grows while the direction holds.
 *
 * <p>One node of many hardly sees its own effect on a database that they overload together. So the limit also falls
 * whenever latency is twice its baseline, and then rises with caution. If there are other nodes and the queue stands, a
 * {@link FleetSearch} takes over until the queue is gone. Steps and latencies are logarithms. Guarded by
 * the gate's lock.
 */
final class AdaptiveLimit {
    private static final int INITIAL = 32;
    private static final int FLOOR = 8;
    private static final int DEFAULT_CEILING = 2_048;

    /** The most that may run at once unless latency has stayed flat for the loads that fill the slots. */
    private static final int UNPROVEN_CEILING = 200;

    private static final double DOUBLING = Math.log(2);
    private static final double MIN_STEP = Math.log(1.1);
    private static final int STEPS_BEFORE_GROWTH = 3;
    private static final double BACKOFF = 0.7;

    /** A step up pays if latency rises by less than this part of it. */
    private static final double BREAK_EVEN = 0.85;

    /** A round measures this many loads after a doubling, and more after a smaller step, which noise could hide. */
    private static final int MIN_SAMPLES = 32;

    private static final int ROUNDS_AT_CEILING = 16;
    private static final long QUIET_NANOS = SECONDS.toNanos(1);
    private static final long CAUTION_NANOS = SECONDS.toNanos(30);

    /** Loads that end much sooner need no high limit, and say nothing of what slower ones would do with it. */
    private static final long MIN_PROOF_NANOS = MILLISECONDS.toNanos(100);

    /** A slowdown that needs no round to confirm it. */
    private static final double COLLAPSE = Math.log(8);

    /** A step up that raises latency by this many times itself has cost much throughput. */
    private static final double THRASHING = 1.4;

    private static final int LEAST_SHARE = 2;

    private final int ceiling;
    private final Peers peers;
    private final Backlog backlog;
    private @Nullable FleetSearch together;
    private @Nullable CutTrial cut;
    private long backlogOfCutUntil;
    private long aloneUntil;
    private int limit;
    private double stepSize = DOUBLING;
    private double lastStep;
    private int roundsAtCeiling;
    private int stepsOneWay;
    private long busyAt;
    private long cautiousUntil;

    // The present round.
    private final List<LoadTimes> measured = new ArrayList<>();
    private int toSkip;
    private int samples;
    private int failures;
    private long runningSum;
    private long roundBeganAt;
    private double returnedNanos;

    AdaptiveLimit(int maxConcurrentLoads, Peers peers, long now) {
        this.peers = peers;
        aloneUntil = now;
        backlogOfCutUntil = now;
        backlog = new Backlog(now);
        ceiling = maxConcurrentLoads == 0 ? DEFAULT_CEILING : maxConcurrentLoads;
        busyAt = now;
        cautiousUntil = now;
        restartAt(INITIAL, now);
    }

    int get() {
        return limit;
    }

    int ceiling() {
        return ceiling;
    }

    /** Returns whether the queue may be the work of a cut that is on trial or has just been taken back, or of a fleet's search. */
    boolean isToBlameForQueue(long now) {
        return cut != null || now - backlogOfCutUntil < 0 || (together != null && backlog.isExcused(now));
    }

    boolean isSearchingTogether() {
        return together != null;
    }

    /** How many loads may run at once, counting those that have a reason to pass the limit. */
    int withExceptions() {
        return Math.min(ceiling, Math.max(UNPROVEN_CEILING, limit + INITIAL));
    }

    /** Notes how many loads wait or run, and whether some wait in a queue that does not drain. */
    void noteQueue(int loads, boolean stands, long now) {
        backlog.note(loads, stands, now);
        if (together != null) {
            limit = together.limitAt(peers.millis().getAsLong());
            if (together.isAtCeiling()) {
                restartAt(limit, now);
            }
        }
    }

    /** A limit that has been far from the demand for a while is out of date, so the next flood starts afresh. */
    void noteDemand(int running, long now) {
        if (together != null && !backlog.exists(now)) {
            restartAt(limit, now);
        }
        if (running >= limit / 4) {
            busyAt = now;
        } else if (now - busyAt > QUIET_NANOS && limit != Math.min(INITIAL, ceiling)) {
            restartAt(Math.max(INITIAL, 2 * running), now);
        } else if (limit > UNPROVEN_CEILING) {
            restartAt(Math.max(UNPROVEN_CEILING, 2 * running), now);
        }
    }

    /** The running loads seem to wait for the waiters, so those get room, and as many loads again. */
    void makeRoom(int waiting, boolean proven, long now) {
        int target = Math.min(limit + Math.min(3 * limit, 2 * waiting), proven ? ceiling : UNPROVEN_CEILING);
        if (target > limit && (proven || together == null)) {
            restartAt(target, now);
        }
    }

    /** Counts the time for which a load that returned a result held its slot in this round. */
    void noteReturn(long beganAt, long now) {
        returnedNanos += (double) Math.min(now - beganAt, now - roundBeganAt);
    }

    /** Records a load that ended as one of {@code running}. */
    void record(LoadTimes times, long nanos, boolean failed, int running, long now) {
        if (together != null) {
            together.record(nanos, failed, peers.millis().getAsLong());
            judgeCut(times.slowdownOf(nanos), now - nanos, now);
            return;
        }
        if (times.recentSlowdown() > COLLAPSE && backlog.standsOrIsAtItsPeak(now) && maySearchTogether(now)) {
            // From below the search is quick, since the loads are. From above each step takes many slow ones.
            cutTogether(FLOOR, times.recentSlowdown(), times.typicalNanos(), now);
            return;
        }
        if (toSkip > 0 && !failed) {
            toSkip--;
            return;
        }
        if (times.addToRound(nanos)) {
            measured.add(times);
        }
        runningSum += running;
        failures += failed ? 1 : 0;
        if (++samples % MIN_SAMPLES == 0) {
            judgeRound(now);
        }
    }

    private void judgeRound(long now) {
        double running = (double) runningSum / samples;
        double change = 0;
        double slowdown = 0;
        for (LoadTimes times : measured) {
            change += times.changeSum() / samples;
            slowdown += times.slowdownSum() / samples;
        }
        boolean full = running >= 0.75 * limit;
        boolean failing = failures >= samples / 4;
        boolean recovered = -change > DOUBLING + 2 * Math.abs(lastStep);
        boolean beyondNoise = failing || recovered || slowdown > 1.5 * DOUBLING;
        if (!beyondNoise && samples < Math.max(limit / 2.0, MIN_SAMPLES * DOUBLING / stepSize)) {
            return;
        }
        measured.forEach(times -> times.endRound(running <= INITIAL));

        boolean slow = slowdown > DOUBLING;
        if (failing || (slow && running <= INITIAL)) {
            // The baseline has just risen, though other nodes' loads may be the cause.
            cautiousUntil = now + CAUTION_NANOS;
        }
        long loadNanos =
                measured.stream().mapToLong(LoadTimes::typicalNanos).max().orElse(0);
        boolean thrashing = lastStep > DOUBLING / 2 && change > THRASHING * lastStep;
        if (thrashing && backlog.standsOrIsAtItsPeak(now) && maySearchTogether(now)) {
            // A node that started into the overload has a baseline from within it, so only its steps can tell.
            cutTogether(FLOOR, slowdown, loadNanos, now);
        } else if (backlog.stands(now) && slowdown > DOUBLING / 2 && maySearchTogether(now)) {
            if (slow) {
                cutTogether(Math.min(limit, running), slowdown, loadNanos, now);
            } else {
                searchTogether(limit, loadNanos, now);
            }
        } else if (running > INITIAL ? failing || slow : full && (failing || (slow && lastStep >= 0))) {
            turn(Math.min(limit, running) * Math.min(BACKOFF, Math.exp(-lastStep)), now);
        } else if (recovered) {
            cautiousUntil = now;
            restartAt(Math.max(limit, INITIAL), now);
        } else if (!full) {
            restartAt(limit, now);
        } else if (lastStep == 0) {
            // With no step to judge, try one. From the ceiling that is a step down, which costs throughput.
            step(limit < ceiling || ++roundsAtCeiling % ROUNDS_AT_CEILING != 0, now);
        } else if ((change / lastStep < BREAK_EVEN) == (lastStep > 0)) {
            step(lastStep > 0, now);
        } else {
            turn(limit * Math.exp(-lastStep), now);
        }
    }

    private boolean maySearchTogether(long now) {
        return ceiling > FLOOR && now - aloneUntil >= 0 && peers.count().getAsInt() > 1;
    }

    /** Starts a search from this node's share of so many loads. */
    private void cutTogether(double ofFleet, double slowdown, long loadNanos, long now) {
        CutTrial trial = new CutTrial(limit, slowdown, loadNanos, now);
        searchTogether(Math.max(LEAST_SHARE, ofFleet / peers.count().getAsInt()), loadNanos, now);
        cut = trial;
    }

    private void judgeCut(double slowdown, long beganAt, long now) {
        CutTrial trial = cut;
        if (trial != null && trial.record(slowdown, beganAt)) {
            cut = null;
            if (!trial.hasHelped()) {
                aloneUntil = now + CAUTION_NANOS;
                backlogOfCutUntil = now + 2 * (now - trial.cutAt);
                restartAt(trial.limitBefore, now);
            }
        }
    }

    private void searchTogether(double start, long loadNanos, long now) {
        long fleetMillis = peers.millis().getAsLong();
        restartAt(limit, now);
        backlog.excuse(now);
        together = new FleetSearch(start, Math.min(ceiling, Math.max(limit, UNPROVEN_CEILING)), loadNanos, fleetMillis);
        limit = together.limitAt(fleetMillis);
    }

    private void turn(double target, long now) {
        stepSize = Math.max(MIN_STEP, stepSize / 2);
        stepsOneWay = 0;
        moveTo(target, now);
    }

    private void step(boolean up, long now) {
        boolean cautious = now - cautiousUntil < 0 && limit >= INITIAL;
        if (limit == ceiling || (up && cautious)) {
            stepSize = MIN_STEP;
        } else if (++stepsOneWay > STEPS_BEFORE_GROWTH) {
            stepSize = Math.min(DOUBLING, stepSize * 1.5);
        }
        double target = limit * Math.exp(up ? stepSize : -stepSize);
        double proven = cautious ? 0 : provenLimit(now);
        moveTo(Math.min(target, Math.max(proven, Math.max(limit, UNPROVEN_CEILING))), now);
    }

    /**
     * Latency is measured on the loads that end, so it stays flat while others hang, or while all are refused. A high limit
     * must therefore rest on the slots that were held by loads which returned. If that is half of them, it may double.
     */
    private double provenLimit(long now) {
        return 4 * returnedNanos / (double) Math.max(MIN_PROOF_NANOS, now - roundBeganAt);
    }

    private void restartAt(int target, long now) {
        together = null;
        cut = null;
        moveTo(target, now);
        toSkip = limit;
        stepSize = DOUBLING;
        lastStep = 0;
    }

    private void moveTo(double target, long now) {
        int before = limit;
        limit = (int) Math.min(ceiling, Math.max(FLOOR, Math.round(target)));
        lastStep = Math.log((double) limit / before);
        // The first loads to end began under the old limit, or are the quickest of the new.
        toSkip = Math.max(before, limit);
        measured.forEach(LoadTimes::clearRound);
        measured.clear();
        samples = 0;
        failures = 0;
        runningSum = 0;
        roundBeganAt = now;
        returnedNanos = 0;
    }
}
