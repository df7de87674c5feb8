package dev.seawall.testkit;

import java.time.Duration;

/** What is wrong with a link at the moment. */
record Faults(Duration delay, boolean requestsHeld, boolean repliesHeld, boolean refusing) {
    static final Faults NONE = new Faults(Duration.ZERO, false, false, false);

    Faults {
        if (delay.isNegative() || delay.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("A delay is from zero to one day, not " + delay);
        }
    }

    Faults withDelay(Duration oneWay) {
        return new Faults(oneWay, requestsHeld, repliesHeld, refusing);
    }

    Faults withCut() {
        return new Faults(delay, true, true, refusing);
    }

    Faults withRepliesHeld() {
        return new Faults(delay, requestsHeld, true, refusing);
    }

    Faults withRefusal() {
        return new Faults(delay, requestsHeld, repliesHeld, true);
    }
}
