package dev.seawall.internal.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A copy is in its store before the eviction policy knows it, and another thread may remove it in between. */
class CopyStoreRaceTest {
    private static final int ROOM = 80_000;

    private final Clock clock = new Clock();
    private final Threads threads = new Threads(clock);
    private final EntryGenerations generations = new EntryGenerations(null, List.of());
    private final List<Object> evicted = new ArrayList<>();
    private final Touches touches = new Touches(null, new Keyspace("test"), () -> 1, clock, threads);
    private Runnable inBetween = () -> {};

    private final EvictionPolicy policy = new EvictionPolicy(ROOM, resident -> evicted.add(resident.identity)) {
        @Override
        void add(Resident resident) {
            inBetween.run();
            super.add(resident);
        }
    };

    private final CopyStore<String> store = new CopyStore<>(
            new LocalBudget(ROOM, touches, Runnable::run),
            ROOM,
            new EvictionPolicy[] {policy},
            new Weigher(),
            touches,
            Runnable::run,
            Object::toString);

    @AfterEach
    void close() {
        threads.close();
    }

    @Test
    void aCopyThatIsRemovedBeforeAPolicyKnowsItTakesNoRoomThere() {
        inBetween = () -> store.removeIf("first", copy -> true);
        put("first");
        assertThat(store.size()).isZero();

        put("second");

        assertThat(evicted).isEmpty();
    }

    @Test
    void withoutTheRemovalTheyDoNotFitTogether() {
        put("first");
        put("second");

        assertThat(evicted).hasSize(1);
    }

    private void put(String key) {
        Content<String> half = Content.shared("x".repeat(ROOM / 2), ROOM / 2);
        assertThat(store.putIf(key, Copy.ofLoad(half, generations, Long.MAX_VALUE, 0, null), 0, old -> true))
                .isTrue();
    }
}
