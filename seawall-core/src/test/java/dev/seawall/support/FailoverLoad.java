package dev.seawall.support;

import static dev.seawall.support.Fleet.awaitRedis;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import dev.seawall.AtomicValue.OutcomeUnknownException;
import dev.seawall.HeldLock;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Two nodes add to a counter, update an atomic value and take locks, and then check what a fault has left of that. */
public final class FailoverLoad {
    private static final Duration PACE = ofMillis(5);
    private static final int CALLS_AROUND_THE_FAULT = 20;

    public record Outcome(
            long returned, long lost, long unknown, long granted, long grantedTwice, Duration longestPause) {
        public static final Outcome NONE = new Outcome(0, 0, 0, 0, 0, Duration.ZERO);

        public Outcome plus(Outcome other) {
            return new Outcome(
                    returned + other.returned,
                    lost + other.lost,
                    unknown + other.unknown,
                    granted + other.granted,
                    grantedTwice + other.grantedTwice,
                    longestPause.compareTo(other.longestPause) > 0 ? longestPause : other.longestPause);
        }
    }

    private final Fleet fleet;
    private final List<Seawall> nodes;
    private final Predicate<String> isStruck;
    private final String counter;
    private final String value;
    private final Queue<Long> sums = new ConcurrentLinkedQueue<>();
    private final Map<String, HeldLock> held = new HashMap<>();
    private final AtomicLong updates = new AtomicLong();
    private final AtomicLong lostUpdates = new AtomicLong();
    private final AtomicLong unknown = new AtomicLong();
    private final AtomicLong longestPause = new AtomicLong();
    private final List<AtomicLong> successes = new ArrayList<>();
    private final List<CompletableFuture<Void>> callers = new ArrayList<>();
    private volatile boolean over;

    /** @param isStruck whether the fault will strike the shard of a Redis key */
    public FailoverLoad(Fleet fleet, List<Seawall> nodes, Predicate<String> isStruck) {
        this.fleet = fleet;
        this.nodes = nodes;
        this.isStruck = isStruck;
        counter = names("seawall::counter:{%s}").next();
        value = names("seawall::atomic:%s").next();
    }

    public Outcome through(Runnable fault) {
        List<Updater> updaters = List.of(new Updater(0), new Updater(1));
        updaters.forEach(this::repeat);
        nodes.forEach(node -> repeat(() -> sums.add(node.counter(counter).add(1))));
        Iterator<String> locks = names("seawall::lock:%s");
        repeat(() -> {
            String name = locks.next();
            SeawallLock lock = nodes.get(0).lock(name).withLease(ofMinutes(10));
            held.put(name, lock.acquireAsync(ofSeconds(30)).join());
        });
        try {
            awaitCalls();
            fault.run();
            awaitRedis(nodes.get(0), nodes.get(1));
            awaitCalls();
        } finally {
            over = true;
        }
        callers.forEach(CompletableFuture::join);

        updaters.forEach(Updater::run);
        long total = nodes.get(0).counter(counter).get();
        long keptSums = sums.stream().filter(sum -> sum <= total).distinct().count();
        return new Outcome(
                sums.size() + updates.get(),
                sums.size() - keptSums + lostUpdates.get(),
                unknown.get(),
                held.size(),
                held.keySet().stream().filter(this::isGrantedAgain).count(),
                Duration.ofNanos(longestPause.get()));
    }

    /** Counts its updates in a cell of its own in the shared value, so it sees each one that goes missing. */
    private final class Updater implements Runnable {
        private final int cell;
        private long returned;

        Updater(int cell) {
            this.cell = cell;
        }

        @Override
        public void run() {
            long[] cells = nodes.get(cell).atomic(value, long[].class).update(new long[2], before -> {
                if (before[cell] < returned) {
                    lostUpdates.addAndGet(returned - before[cell]);
                    returned = before[cell];
                }
                long[] after = Arrays.copyOf(before, before.length);
                after[cell]++;
                return after;
            });
            returned = cells[cell];
            updates.incrementAndGet();
        }
    }

    /** The first holder has not let go, and its lease has minutes to run. */
    private boolean isGrantedAgain(String name) {
        HeldLock second = nodes.get(1).lock(name).tryAcquire().orElse(null);
        try (HeldLock first = held.get(name)) {
            if (second != null) {
                second.close();
            }
            return second != null || !first.isHeld();
        } catch (HeldLock.LostException lost) {
            return true;
        }
    }

    private void repeat(Runnable call) {
        AtomicLong count = new AtomicLong();
        successes.add(count);
        callers.add(fleet.run(() -> {
            long succeededAt = System.nanoTime();
            while (!over) {
                try {
                    call.run();
                    long now = System.nanoTime();
                    if (count.getAndIncrement() > 0) {
                        longestPause.accumulateAndGet(now - succeededAt, Math::max);
                    }
                    succeededAt = now;
                } catch (OutcomeUnknownException told) {
                    unknown.incrementAndGet();
                } catch (RedisUnavailableException unchanged) {
                    // It counts towards the pause.
                }
                Fleet.pace(PACE);
            }
        }));
    }

    private void awaitCalls() {
        Map<AtomicLong, Long> before = new HashMap<>();
        successes.forEach(count -> before.put(count, count.get()));
        await().atMost(ofMinutes(1))
                .until(() -> callers.stream().anyMatch(CompletableFuture::isDone)
                        || successes.stream()
                                .allMatch(count -> count.get() >= before.get(count) + CALLS_AROUND_THE_FAULT));
    }

    private Iterator<String> names(String keyFormat) {
        return Stream.generate(() -> UUID.randomUUID().toString())
                .filter(name -> isStruck.test(keyFormat.formatted(name)))
                .iterator();
    }
}
