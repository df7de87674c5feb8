package dev.seawall.chaos.fault;

import dev.seawall.chaos.history.OutboxUse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * What to run.
 *
 * @param replicas of each primary, under Sentinel and in a Cluster
 * @param duration no fault starts after it, except that each named one gets its turn
 * @param named the faults to pick from, or none for all that apply
 * @param seed decides the faults, their order, victims and lengths; the threads' timing is the machine's
 */
public record Plan(Topology topology, int replicas, Duration duration, List<Fault> named, long seed, OutboxUse outbox) {
    public Plan {
        if (replicas < 1 || replicas > 3) {
            throw new IllegalArgumentException("A primary can have 1 to 3 replicas, not " + replicas + ".");
        }
        for (Fault fault : named) {
            if (!fault.appliesTo(topology)) {
                throw new IllegalArgumentException(fault + " does not apply to " + topology + ". Choose a topology.");
            }
        }
    }

    /** Returns the faults in random order, again and again. */
    Iterator<Fault> deal(Random random, boolean migratesAtomically) {
        if (named.contains(Fault.ATOMIC_RESHARD) && !migratesAtomically) {
            throw new IllegalStateException(Fault.ATOMIC_RESHARD + " needs Redis 8.4 or Valkey 9.");
        }
        List<Fault> deck = new ArrayList<>(
                named.isEmpty()
                        ? Stream.of(Fault.values())
                                .filter(fault -> fault.appliesTo(topology))
                                .filter(fault -> fault != Fault.ATOMIC_RESHARD || migratesAtomically)
                                .toList()
                        : named);
        return Stream.generate(() -> {
                    Collections.shuffle(deck, random);
                    return List.copyOf(deck);
                })
                .flatMap(List::stream)
                .iterator();
    }
}
