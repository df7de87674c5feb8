package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.math.BigDecimal;
import java.util.function.IntSupplier;

/**
 * The loads-per-second limit: a token bucket that lends its burst instead of giving it.
 *
 * <p>A plain bucket must choose. A deep one overshoots the rate by its depth at the start of a flood; a shallow one
 * sheds harmless bursts and loses tokens whenever the JVM pauses. Here a quiet node saves nothing but may borrow a
 * burst. Once it has had to shed, it pays that back, borrows no more, and saves up to a second's worth. So a flood
 * gets exactly the rate, however unevenly it arrives. Guarded by the gate's lock.
 */
final class RateLimit {
    private static final double BURST_SECONDS = 0.25;

    /** A low rate may borrow this many loads, if they fit in one second. */
    private static final double SMALL_BURST = 50;

    /** A flood is over when nothing was shed for this long. */
    private static final long CALM_AFTER = SECONDS.toNanos(2);

    private final GateSettings settings;
    private final IntSupplier liveNodes;
    private double balance;
    private long refilledAt;
    private long floodEndsAt;

    RateLimit(GateSettings settings, IntSupplier liveNodes, long now) {
        this.settings = settings;
        this.liveNodes = liveNodes;
        refilledAt = now;
        floodEndsAt = now;
    }

    boolean tryAcquire(Priority priority, long now) {
        if (settings.loadsPerSecond() == 0) {
            return true;
        }
        double rate = settings.loadsPerSecond() / sharers();
        boolean flooded = now - floodEndsAt < 0;
        balance = Math.min(balance + rate * (double) (now - refilledAt) / 1e9, flooded ? rate : 0);
        refilledAt = now;

        double burst = Math.max(1, Math.max(rate * BURST_SECONDS, Math.min(rate, SMALL_BURST)));
        double credit = flooded ? 0 : burst - 1;
        boolean admitted = priority == Priority.CALLER ? balance >= -credit : !flooded && balance >= -credit / 2;
        if (admitted) {
            balance--;
        } else if (priority == Priority.CALLER) {
            floodEndsAt = now + CALM_AFTER;
        }
        return admitted;
    }

    /** Takes back the token of a load that never ran. */
    void refund() {
        balance++;
    }

    String describe() {
        String rate = BigDecimal.valueOf(settings.loadsPerSecond())
                .stripTrailingZeros()
                .toPlainString();
        String option = GateSettings.rateOption(settings.rateIsForFleet()) + "(" + rate + ")";
        return settings.rateIsForFleet()
                ? "this node, one of " + sharers() + ", has used its share of " + option
                : "this node has reached " + option;
    }

    private int sharers() {
        return settings.rateIsForFleet() ? Math.max(1, liveNodes.getAsInt()) : 1;
    }
}
