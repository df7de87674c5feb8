package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * Searches for the best concurrency of a database that several nodes overload together. A node that raises its limit alone
 * takes throughput from the others, so each finds that more pays while the database answers less and less.
 *
 * <p>Here all nodes raise and lower their limits at the same instants of a clock that they share. Each keeps its share, so
 * its own throughput moves as the fleet's does, and it follows that uphill. They exchange no message, so this works in an
 * outage of Redis too. Guarded by the gate's lock.
 */
final class FleetSearch {
    /** The limit swings this far to either side of its centre, as a logarithm. */
    private static final double SWING = 0.14;

    /** A higher limit pays if throughput rises by this part of it. */
    private static final double BREAK_EVEN = 0.1;

    private static final double GAIN = 0.6;
    private static final double MAX_STEP = 0.5;

    /** A phase with fewer loads is noisy, and moves the centre less. */
    private static final double LOADS_FOR_FULL_GAIN = 60;

    /** Added in every cycle. It means more to a small limit than to a large one, and so evens the shares out. */
    private static final double EVENING_OUT = 0.05;

    /** Steps shrink to this part while their direction keeps changing, and grow while it holds. */
    private static final double MIN_PACE = 0.25;

    private static final double BACKOFF = 0.7;
    private static final long MIN_PHASE_MILLIS = 512;

    /** The first of a phase's parts is not measured, and lets the running loads turn over. */
    private static final int PARTS_OF_A_PHASE = 4;

    private final int ceiling;
    private double centre;
    private double pace = 1;
    private boolean rising = true;
    private double loadNanos;

    // The present cycle: a low phase, then a high one.
    private long beginsAt;
    private long phaseMillis;
    private int low;
    private int high;
    private int answeredLow;
    private int answeredHigh;
    private int failed;

    FleetSearch(double start, int ceiling, long loadNanos, long fleetMillis) {
        this.ceiling = ceiling;
        this.loadNanos = (double) loadNanos;
        centre = start;
        plan(fleetMillis);
    }

    int limitAt(long fleetMillis) {
        long inCycle = fleetMillis - beginsAt;
        if (inCycle >= 2 * phaseMillis || inCycle < -2 * phaseMillis) {
            judge();
            plan(fleetMillis);
            return limitAt(fleetMillis);
        }
        return Math.floorMod(inCycle, 2 * phaseMillis) < phaseMillis ? low : high;
    }

    /** Returns whether more has paid all the way up, so that the database is not overloaded. */
    boolean isAtCeiling() {
        return centre >= ceiling;
    }

    void record(long nanos, boolean failure, long fleetMillis) {
        loadNanos += ((double) nanos - loadNanos) / (2.0 * high + 4);
        long inCycle = fleetMillis - beginsAt;
        if (phaseFor(loadNanos) < (inCycle < 0 ? phaseMillis : phaseMillis / 2)) {
            // A long cycle is not worth waiting for once the loads are quick again.
            plan(fleetMillis);
        } else if (failure) {
            failed++;
        } else if (inCycle % phaseMillis >= phaseMillis / PARTS_OF_A_PHASE && inCycle < 2 * phaseMillis) {
            if (inCycle < phaseMillis) {
                answeredLow++;
            } else {
                answeredHigh++;
            }
        }
    }

    private void judge() {
        if (3 * failed > answeredLow + answeredHigh) {
            centre *= BACKOFF;
        } else if (high > low) {
            double gained = Math.log((answeredHigh + 1.0) / (answeredLow + 1.0)) / Math.log((double) high / low);
            double trust = Math.min(1, Math.sqrt(Math.max(answeredLow, answeredHigh) / LOADS_FOR_FULL_GAIN));
            double step = Math.max(-MAX_STEP, Math.min(MAX_STEP, GAIN * (gained - BREAK_EVEN)));
            pace = (step > 0) == rising ? Math.min(1, pace * 1.25) : Math.max(MIN_PACE, pace / 2);
            rising = step > 0;
            centre = centre * Math.exp(pace * trust * step) + pace * EVENING_OUT;
        }
    }

    /** Cycles begin at multiples of their length, which is a power of two, so that nodes agree on them unasked. */
    private void plan(long fleetMillis) {
        phaseMillis = phaseFor(loadNanos);
        // A cycle that has only just begun will do, since its first part is not measured.
        long cycle = 2 * phaseMillis;
        beginsAt = Math.floorDiv(fleetMillis - phaseMillis / PARTS_OF_A_PHASE, cycle) * cycle + cycle;
        centre = Math.max(1, Math.min(ceiling, centre));
        high = (int) Math.min(ceiling, Math.max(2, Math.round(centre * Math.exp(SWING))));
        low = (int) Math.max(1, Math.min(high - 1, Math.round(centre * Math.exp(-SWING))));
        answeredLow = 0;
        answeredHigh = 0;
        failed = 0;
    }

    private static long phaseFor(double loadNanos) {
        long wanted = Math.max(MIN_PHASE_MILLIS, PARTS_OF_A_PHASE * NANOSECONDS.toMillis((long) loadNanos));
        return Long.highestOneBit(wanted - 1) << 1;
    }
}
