package dev.seawall.internal.local;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.Consumer;

/** Chooses which copies give way when they weigh more than a limit: those that are read least often and least lately. */
class EvictionPolicy {
    /** "No such row" has a room of its own, so that random keys cannot push real values out. */
    private static final int ABSENT_SHARE = 8;

    private final Cache<Resident, Boolean> values;
    private final Cache<Resident, Boolean> absences;

    /** {@code onEviction} runs under Caffeine's locks, so it must take no other. */
    EvictionPolicy(long maxBytes, Consumer<Resident> onEviction) {
        absences = room(maxBytes / ABSENT_SHARE, onEviction);
        values = room(maxBytes - maxBytes / ABSENT_SHARE, onEviction);
    }

    void add(Resident resident) {
        roomOf(resident).put(resident, true);
    }

    /** Caffeine weighs an entry only when it is written. */
    void reweigh(Resident resident) {
        roomOf(resident).asMap().replace(resident, true);
    }

    /** This does Caffeine's housekeeping if that is due and no other thread is at it, and otherwise takes no lock. */
    void noteHit(Resident resident) {
        var unused = roomOf(resident).getIfPresent(resident);
    }

    void remove(Resident resident) {
        roomOf(resident).invalidate(resident);
    }

    private Cache<Resident, Boolean> roomOf(Resident resident) {
        return resident.isAbsent ? absences : values;
    }

    /** Its housekeeping runs in place, which costs far less than waking a thread for it. */
    private static Cache<Resident, Boolean> room(long maxBytes, Consumer<Resident> onEviction) {
        return Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .<Resident, Boolean>weigher((resident, present) -> resident.weight)
                .<Resident, Boolean>evictionListener((resident, present, cause) -> {
                    if (resident != null) {
                        onEviction.accept(resident);
                    }
                })
                .executor(Runnable::run)
                .build();
    }
}
