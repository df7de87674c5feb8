package dev.seawall.spring.internal.cache;

import dev.seawall.KeyVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cache's recent misses of {@code get} and {@code retrieve}. A put that follows a miss is stored only if the key still
 * has the version that the miss saw.
 *
 * <p>Spring's interface does not say which miss a put belongs to, so this class guesses. A thread that has missed the key
 * is matched with its own oldest miss. Any other put is matched with the oldest open miss of another thread, in case the
 * work moved. That guess may be wrong, so a matched miss still applies to its own thread's put, and to a put that finds no
 * open miss.
 *
 * <p>Choosing an older miss is safe: at worst the put becomes an eviction. But that would lose counters and tokens, so a
 * put is never matched with a miss that clearly belongs to other work.
 */
final class RecentMisses {
    private static final int MAX_MISSES = 16_384;
    private static final int MAX_PER_KEY = 256;
    private static final int MAX_PER_THREAD = 8;

    /** A miss that has had its put soon stops applying to those of other threads. */
    private static final Duration FOR_OTHER_THREADS = Duration.ofMinutes(1);

    /** One that no put has answered applies for about as long as Redis keeps its version. */
    private static final Duration WHILE_OPEN = Duration.ofMinutes(4);

    private static final Duration FOR_ITS_THREAD = Duration.ofHours(1);
    private static final Duration JUST_MADE = Duration.ofSeconds(30);

    private final LongSupplier clock;
    private final ForgottenMisses forgotten = new ForgottenMisses(WHILE_OPEN);
    private final Set<Miss> byAge = new LinkedHashSet<>();

    /** Each list has its oldest miss first, and is never empty. */
    private final Map<Object, List<Miss>> byKey = new HashMap<>();

    /** Each thread's last open misses, which those of other threads cannot crowd out while it loads. */
    private final Map<Thread, List<Miss>> byThread = new WeakHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // One for each cache, so that a hit takes no lock.
    private final ThreadLocal<@Nullable Hit> lastHit = new ThreadLocal<>();

    private long made;

    /** When the latest of the forgotten misses was made. */
    private long lastForgottenAt = Long.MIN_VALUE;

    private record Hit(Object key, long at) {}

    static final class Miss {
        final KeyVersion version;
        final RollbackTracker.Watch rollbacks;
        private final Object key;
        private final Caller caller;
        private final long number;
        private long at;
        private int open = 1;

        /** The last other thread that has put for this version. */
        private long answeredBy = Caller.ASYNC.thread();

        Miss(KeyVersion version, RollbackTracker.Watch rollbacks, Object key, Caller caller, long number) {
            this.version = version;
            this.rollbacks = rollbacks;
            this.key = key;
            this.caller = caller;
            this.number = number;
        }

        private Duration termForOthers() {
            return open > 0 ? WHILE_OPEN : FOR_OTHER_THREADS;
        }
    }

    RecentMisses(LongSupplier clock) {
        this.clock = clock;
    }

    void noteHit(Object key) {
        lastHit.set(new Hit(key, clock.getAsLong()));
    }

    synchronized void add(Object key, KeyVersion version, RollbackTracker.Watch rollbacks, Caller caller) {
        long now = clock.getAsLong();
        makeRoom(key, now);
        List<Miss> misses = byKey.computeIfAbsent(key, first -> new ArrayList<>(1));
        Miss miss = misses.stream()
                .filter(each -> each.caller.equals(caller) && each.version.isSameAs(version) && !hasLapsed(each, now))
                .findFirst()
                .orElse(null);
        if (miss == null) {
            miss = new Miss(version, rollbacks, key, caller, made++);
            misses.add(miss);
        } else {
            miss.open++;
            byAge.remove(miss);
        }
        miss.at = now;
        byAge.add(miss);
        if (caller.blocks()) {
            List<Miss> own = byThread.computeIfAbsent(Thread.currentThread(), first -> new ArrayList<>(1));
            own.remove(miss);
            own.add(miss);
            if (own.size() > MAX_PER_THREAD) {
                own.remove(0);
            }
        }
    }

    /** Returns the miss that the calling thread's put belongs to, or null if there is none. */
    synchronized @Nullable Miss take(Object key, Caller caller) {
        List<Miss> own = ownOf(key, caller);
        if (own.isEmpty()) {
            return answerOfAnotherThread(key, caller);
        }
        Miss oldest = own.get(0);
        if (caller.blocks()) {
            own.forEach(this::close);
        } else if (--oldest.open <= 0) {
            // The other misses of an event loop are those of other loads, whose puts are still to come.
            close(oldest);
        }
        return oldest;
    }

    /**
     * Returns whether the calling thread's put may belong to a miss that has been crowded out.
     *
     * @param taken what {@link #take} has answered for it
     */
    synchronized boolean mayHaveForgotten(Object key, Caller caller, @Nullable Miss taken) {
        Hit hit = lastHit.get();
        boolean isExplained = taken == null
                ? hit != null && hit.key().equals(key) && hit.at() > lastForgottenAt
                : taken.caller.equals(caller);
        return !(caller.blocks() && isExplained) && forgotten.mayBeAnswered(key, caller, clock.getAsLong());
    }

    /** Returns whether all the key's misses that were crowded out saw this version. */
    synchronized boolean forgotOnly(Object key, KeyVersion version) {
        return forgotten.allSaw(key, version);
    }

    /**
     * Returns the calling thread's latest miss, if that is recent. {@code putIfAbsent} uses no other: if an old miss kept
     * it from storing, the next caller would win too.
     */
    synchronized @Nullable Miss takeJustMade(Object key, Caller caller) {
        List<Miss> own = ownOf(key, caller);
        own.forEach(this::close);
        Miss latest = own.isEmpty() ? null : own.get(own.size() - 1);
        return latest != null && clock.getAsLong() - latest.at < JUST_MADE.toNanos() ? latest : null;
    }

    private List<Miss> ownOf(Object key, Caller caller) {
        long now = clock.getAsLong();
        return Stream.concat(
                        byKey.getOrDefault(key, List.of()).stream(),
                        byThread.getOrDefault(Thread.currentThread(), List.of()).stream())
                .filter(miss -> miss.key.equals(key) && miss.caller.thread() == caller.thread())
                .filter(miss -> !miss.caller.isUnrelatedTo(caller) && !hasLapsed(miss, now))
                .distinct()
                .sorted(Comparator.comparingLong(miss -> miss.number))
                .toList();
    }

    private @Nullable Miss answerOfAnotherThread(Object key, Caller caller) {
        long now = clock.getAsLong();
        List<Miss> candidates = byKey.getOrDefault(key, List.of()).stream()
                .filter(miss -> now - miss.at <= miss.termForOthers().toNanos() && mayAnswer(caller, miss))
                .toList();
        if (candidates.isEmpty()) {
            return null;
        }
        Miss answered = candidates.stream()
                .filter(miss -> miss.open > 0)
                .findFirst()
                .orElse(candidates.get(candidates.size() - 1));
        answered.open = Math.max(0, answered.open - 1);
        for (Miss miss : candidates) {
            if (miss.number == answered.number || miss.version.isSameAs(answered.version)) {
                miss.answeredBy = caller.thread();
            }
        }
        return answered;
    }

    /**
     * Returns whether a put may belong to another thread's miss. Blocking code seldom moves between threads, so two cases
     * are ruled out: this thread has had a hit since, and is updating that value, or it has put for the miss before, and
     * is a writer whom others poll. Asynchronous code does move, so its misses always count.
     */
    private boolean mayAnswer(Caller caller, Miss miss) {
        if (!miss.caller.blocks()) {
            return true;
        }
        Hit hit = lastHit.get();
        boolean foundSince = hit != null && hit.key().equals(miss.key) && hit.at() - miss.at > 0;
        return !foundSince && miss.answeredBy != caller.thread() && !miss.caller.isUnrelatedTo(caller);
    }

    private void close(Miss own) {
        forget(own);
        byThread.computeIfPresent(Thread.currentThread(), (thread, misses) -> {
            misses.remove(own);
            return misses.isEmpty() ? null : misses;
        });
    }

    private void forget(Miss miss) {
        byAge.remove(miss);
        byKey.computeIfPresent(miss.key, (key, misses) -> {
            misses.remove(miss);
            return misses.isEmpty() ? null : misses;
        });
    }

    private void makeRoom(Object key, long now) {
        while (!byAge.isEmpty()) {
            Miss oldest = byAge.iterator().next();
            if (byAge.size() < MAX_MISSES && !hasLapsed(oldest, now)) {
                break;
            }
            crowdOut(oldest, now);
        }
        List<Miss> misses = byKey.getOrDefault(key, List.of());
        if (misses.size() >= MAX_PER_KEY) {
            crowdOut(misses.stream().filter(miss -> miss.open == 0).findFirst().orElse(misses.get(0)), now);
        }
    }

    private void crowdOut(Miss miss, long now) {
        forget(miss);
        if (miss.open > 0) {
            forgotten.add(miss.key, miss.version, miss.caller, miss.at, now);
            lastForgottenAt = Math.max(lastForgottenAt, miss.at);
        }
    }

    private static boolean hasLapsed(Miss miss, long now) {
        return now - miss.at > (miss.caller.blocks() ? FOR_ITS_THREAD : miss.termForOthers()).toNanos();
    }
}
