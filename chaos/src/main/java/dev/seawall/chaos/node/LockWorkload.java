package dev.seawall.chaos.node;

import dev.seawall.AtomicValue;
import dev.seawall.HeldLock;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.chaos.history.Event.Added;
import dev.seawall.chaos.history.Event.Adding;
import dev.seawall.chaos.history.Event.Held;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.SharedObjects;
import java.time.Duration;
import java.util.Random;

/** One thread's use of the locks, the atomic values and the counters. */
final class LockWorkload {
    private static final Duration LEASE = Duration.ofSeconds(1);
    private static final Duration TIMEOUT = Duration.ofMillis(300);
    private static final int HOLDS_PER_LONG_ONE = 100;

    private final Seawall seawall;
    private final NodeRecorder history;
    private final Random random;

    LockWorkload(Seawall seawall, NodeRecorder history, Random random) {
        this.seawall = seawall;
        this.history = history;
        this.random = random;
    }

    /** Holds a lock briefly, or now and then for longer than its lease, and keeps asking whether it still does. */
    void hold() {
        String name = anyName();
        long millis = random.nextInt(HOLDS_PER_LONG_ONE) == 0 ? LEASE.toMillis() * 3 / 2 : random.nextInt(20);
        long asked = history.now();
        try (HeldLock held = seawall.lock(name).withLease(LEASE).acquire(TIMEOUT)) {
            long granted = history.now();
            long heldAt = Held.NEVER_SEEN;
            for (long now = granted; held.isHeld(); now = history.now()) {
                heldAt = now;
                if (now - granted >= millis * RunClock.MILLISECOND) {
                    break;
                }
                RunClock.sleep(5);
            }
            history.record(new Held(history.node, name, held.fencingToken(), asked, granted, heldAt));
        } catch (SeawallLock.NotAcquiredException | RedisUnavailableException | HeldLock.LostException allowed) {
            // The history needs only the holds.
        } catch (RuntimeException e) {
            history.unexpected(e);
        }
    }

    /** Adds one to an atomic value or a counter. */
    void add() {
        String name = anyName();
        boolean counter = random.nextBoolean();
        long id = history.nextId();
        history.record(new Adding(history.node, id, (counter ? "counter:" : "atomic:") + name, history.now()));
        long result;
        try {
            result = counter
                    ? seawall.counter(name).add(1)
                    : seawall.atomic(name, Long.class).update(0L, value -> {
                        RunClock.sleep(random.nextInt(10));
                        return value + 1;
                    });
        } catch (AtomicValue.OutcomeUnknownException e) {
            result = Added.UNKNOWN;
        } catch (RedisUnavailableException e) {
            result = Added.REFUSED;
        } catch (RuntimeException e) {
            history.unexpected(e);
            result = Added.REFUSED;
        }
        history.record(new Added(id, result, history.now()));
    }

    private String anyName() {
        return SharedObjects.NAMES.get(random.nextInt(SharedObjects.NAMES.size()));
    }
}
