package dev.seawall.chaos.fault;

import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.SharedObjects;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisErrorException;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Moves slots away from one primary. */
final class Resharding {
    private static final int RANGE = 600;
    private static final int BALLAST_BATCHES = 40;
    private static final String BALLAST = "for i = 1, 2500 do redis.call('SET', KEYS[1] .. i, '', 'EX', 20) end";

    private final RedisCluster cluster;
    private final List<RedisServer> owners;
    private final RedisServer source;
    private final Random random;

    Resharding(Deployment.Cluster deployment, RedisServer source, Random random) {
        this.source = source;
        this.random = random;
        cluster = deployment.group();
        owners = deployment.owners();
    }

    void moveRange() {
        int last = chooseSlot();
        cluster.moveSlots(firstOfRangeTo(last), last, otherOwner());
    }

    /** The source deletes slot after slot, so many keys in the first one delay its pushes for the rest. */
    void moveRangeAtomically() {
        int last = chooseSlot();
        int first = firstOfRangeTo(last);
        String tag = IntStream.iterate(0, number -> number + 1)
                .mapToObj(number -> "{ballast" + number + "}")
                .filter(candidate -> SlotHash.getSlot(candidate) == first)
                .findFirst()
                .orElseThrow();
        for (int batch = 0; batch < BALLAST_BATCHES; batch++) {
            source.call("EVAL", BALLAST, "1", tag + batch + ":");
        }
        cluster.moveSlotsAtomically(first, last, otherOwner());
    }

    /** Leaves slots half moved for a while, so that their keys are split between two servers. */
    void stallMigration() {
        RedisServer target = otherOwner();
        int[] slots = IntStream.concat(
                        IntStream.concat(IntStream.of(chooseSlot()), sharedSlots()),
                        TestCache.allKeys()
                                .map(Deployment.Cluster::slotOf)
                                .filter(slot -> owners.get(slot).equals(source)))
                .distinct()
                .limit(10)
                .toArray();
        IntStream.of(slots).forEach(slot -> cluster.beginMigration(slot, target));
        RunClock.sleep(random.nextInt(1000, 3000));
        IntStream.of(slots).forEach(slot -> cluster.finishMigration(slot, target));
    }

    /** Half moves many slots, has the target take their keys, and finishes the move with the target's successor. */
    void replaceTargetHalfWay(UnaryOperator<RedisServer> failover) {
        RedisServer target = otherOwner();
        List<Integer> keys = TestCache.allKeys()
                .filter(key -> owners.get(Deployment.Cluster.slotOf(key)).equals(source) && random.nextInt(8) == 0)
                .boxed()
                .toList();
        List<Integer> slots = IntStream.concat(keys.stream().mapToInt(Deployment.Cluster::slotOf), sharedSlots())
                .distinct()
                .boxed()
                .toList();
        slots.forEach(slot -> cluster.beginMigration(slot, target));
        // A key that the source lacks is filled on the target.
        keys.forEach(this::dropFromSource);
        RunClock.sleep(1000);
        RedisServer successor = failover.apply(target);
        // The old target steps down only if it returns to find its successor with the very same slots.
        cluster.heal();
        slots.forEach(slot -> cluster.finishMigration(slot, successor));
    }

    /** Lends a range to a primary that had no slots, and takes it back. */
    void scaleOutAndIn() {
        RedisServer spare = cluster.primaries().stream()
                .filter(primary -> !owners.contains(primary))
                .findFirst()
                .orElseGet(cluster::addPrimary);
        int last = chooseSlot();
        int first = firstOfRangeTo(last);
        cluster.moveSlots(first, last, spare);
        RunClock.sleep(random.nextInt(1000, 3000));
        cluster.moveSlots(first, last, source);
    }

    /** Returns the source's slots that hold a lock, an atomic value or a counter. */
    private IntStream sharedSlots() {
        return SharedObjects.redisKeys()
                .mapToInt(cluster::slotOf)
                .filter(slot -> owners.get(slot).equals(source));
    }

    private void dropFromSource(int key) {
        try {
            source.call("DEL", TestCache.redisKey(key));
        } catch (RedisErrorException redirected) {
            // The source does not have it.
        }
    }

    /** Returns a slot of the source's, often one that holds the heartbeats or the generations. */
    private int chooseSlot() {
        int generations = cluster.slotOf(TestCache.NAMESPACE + "::generations");
        int choice = random.nextInt(3);
        if (choice == 0) {
            return owners.lastIndexOf(source);
        }
        return choice == 1 && owners.get(generations).equals(source)
                ? generations
                : random.ints(0, RedisCluster.SLOTS)
                        .filter(slot -> owners.get(slot).equals(source))
                        .findFirst()
                        .orElseThrow();
    }

    /** The source keeps at least half of its slots. */
    private int firstOfRangeTo(int last) {
        int most = Math.min(RANGE, Collections.frequency(owners, source) / 2);
        int first = last;
        while (first > 0 && last - first + 1 < most && owners.get(first - 1).equals(source)) {
            first--;
        }
        return first;
    }

    private RedisServer otherOwner() {
        List<RedisServer> others = owners.stream()
                .distinct()
                .filter(owner -> !owner.equals(source))
                .toList();
        return others.get(random.nextInt(others.size()));
    }
}
