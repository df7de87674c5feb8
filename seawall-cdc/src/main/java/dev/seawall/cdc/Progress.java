package dev.seawall.cdc;

import dev.seawall.cdc.ChangeCapture.State;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The state and counts that the capturing thread publishes. */
final class Progress {
    final Translator translator = new Translator();
    final LongAdder changes = new LongAdder();
    final LongAdder resets = new LongAdder();
    final LongAdder advances = new LongAdder();
    /** The tables whose definitions Debezium could not parse. Each write to one counts as one to all its rows. */
    final Set<String> unparsed = ConcurrentHashMap.newKeySet();

    volatile State state = State.STANDBY;
    /** When the newest mark was made that has been passed. */
    volatile long caughtUpAt = System.nanoTime();

    volatile @Nullable String problem;

    ChangeCapture.Stats stats() {
        State now = state;
        boolean resting = now == State.STANDBY || now == State.CLOSED;
        Duration behind = resting ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - caughtUpAt);
        return new ChangeCapture.Stats(now, behind, changes.sum(), translator.failures(), resets.sum(), problem);
    }
}
