package dev.seawall.chaos.fault;

import static java.util.Objects.requireNonNull;

import dev.seawall.chaos.history.Event.Cut;
import dev.seawall.chaos.history.Event.Outage;
import dev.seawall.chaos.history.Recorder;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.chaos.node.NodeCommand;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries out one fault. It leaves dead servers and nodes for the {@link Schedule} to bring back. */
final class FaultInjector {
    /** An outage this long is noticed by every node, and by Redis as a gap in the heartbeats. */
    private static final int FULL_OUTAGE_MILLIS = 1500;

    private final Deployment redis;
    private final Fleet fleet;
    private final RunClock clock;
    private final Recorder recorder;
    private final Random random;
    private final NodeProcess node;
    private final RedisServer primary;
    private long primaryStruckAt;

    FaultInjector(Deployment redis, Fleet fleet, RunClock clock, Recorder recorder, Random random) {
        this.redis = redis;
        this.fleet = fleet;
        this.clock = clock;
        this.recorder = recorder;
        this.random = random;
        node = anyOf(fleet.nodes());
        primary = anyOf(List.copyOf(redis.shards().keySet()));
        primaryStruckAt = clock.now();
    }

    /** Returns the instant before which this fault gave no cause for a failover. */
    long primaryStruckAt() {
        return primaryStruckAt;
    }

    void carryOut(Fault fault) {
        switch (fault) {
            case KILL_NODE -> fleet.kill(node);
            case KILL_WRITER -> {
                node.tell(NodeCommand.HOLD_BEFORE_COMMIT);
                node.tell(NodeCommand.HOLD_AFTER_COMMIT);
                node.tell(NodeCommand.HOLD_AFTER_COMMIT);
                node.tell(NodeCommand.HOLD_TAG_AFTER_COMMIT);
                node.tell(NodeCommand.HOLD_TAG_AFTER_COMMIT);
                node.tell(NodeCommand.HOLD_SQL_AFTER_COMMIT);
                node.tell(NodeCommand.HOLD_SQL_AFTER_COMMIT);
                fleet.kill(node);
            }
            case FREEZE_NODE -> freezeNode(200, 7000);
            // At its longest, this outlasts the marks.
            case FREEZE_WRITER -> midWrite(() -> freezeNode(500, 12_000));
            case REDEPLOY_NODE -> fleet.shutDown(List.of(node));
            case SLOW_LOADS -> {
                node.tell(NodeCommand.SLOW_LOADS, random.nextInt(150, 500));
                pause(2000, 4000);
                node.tell(NodeCommand.SLOW_LOADS, 0);
            }

            case CUT_NODE -> cut(List.of(node), () -> pause(300, 7000));
            case CUT_WRITER ->
                midWrite(() -> cut(List.of(node), () -> {
                    node.tell(NodeCommand.RELEASE);
                    pause(1000, 3000);
                }));
            case CUT_AND_KILL_NODE -> cut(List.of(node), this::killNodeSoon);
            case CUT_AND_KILL_WRITER ->
                cut(List.of(node), () -> {
                    pause(700, 1500);
                    // A write to a STRONG cache is refused, so it takes a few to have one stand still.
                    IntStream.range(0, 4).forEach(write -> node.tell(NodeCommand.HOLD_AFTER_COMMIT));
                    fleet.kill(node);
                });
            case CUT_ALL -> cut(fleet.nodes(), () -> outage(() -> pause(300, 4000)));
            case CUT_ALL_AND_KILL_NODE -> cut(fleet.nodes(), () -> outage(this::killNodeSoon));
            case BREAK_LINK -> breakLink();
            case SLOW_LINKS -> slowLinks();

            case FREEZE_REDIS -> freezeRedis();
            case RESTART_EMPTY -> {
                deleteSnapshot();
                restartRedis();
            }
            case RESTART_FROM_SNAPSHOT -> {
                primary.call("SAVE");
                pause(1000, 2500);
                restartRedis();
            }
            case RESTART_AFTER_UNSEEN_WRITER -> restartAfterUnseenWriter();
            case EVICT -> midWrite(this::evict);
            case FLUSH -> midWrite(() -> primary.call("FLUSHALL"));

            case KILL_PRIMARY -> {
                primary.kill();
                redis.awaitHealthy();
            }
            case ORDERED_FAILOVER -> orderFailover();
            case LOSSY_FAILOVER -> loseWritesInFailover(primary, () -> {});
            case LOSSY_FAILOVER_AND_KILL_NODE -> loseWritesInFailover(primary, () -> fleet.kill(node));
            case LOSSY_FAILOVER_AND_FREEZE_NODE -> loseWritesInFailover(primary, () -> freezeNode(2000, 9000));
            case FAILOVER_WHILE_CUT -> cut(List.of(node), this::orderFailover);
            case FAILOVER_TO_LAGGING_REPLICA -> failOverToLaggingReplica();
            case KILL_REPLICA -> {
                anyOf(replicated().replicasOf(primary)).kill();
                pause(1000, 7000);
            }
            case FREEZE_REPLICA -> {
                RedisServer replica = anyOf(replicated().replicasOf(primary));
                replica.freeze();
                // At its longest, the nodes give it up.
                pause(1000, 7000);
                replica.resume();
            }

            case RESHARD -> resharding().moveRange();
            case ATOMIC_RESHARD -> resharding().moveRangeAtomically();
            case STALLED_MIGRATION -> resharding().stallMigration();
            case FAILOVER_DURING_MIGRATION ->
                resharding().replaceTargetHalfWay(target -> loseWritesInFailover(target, () -> {}));
            case SCALE_OUT_AND_IN -> resharding().scaleOutAndIn();
        }
    }

    private void midWrite(Runnable fault) {
        node.tell(random.nextBoolean() ? NodeCommand.HOLD_BEFORE_COMMIT : NodeCommand.HOLD_AFTER_COMMIT);
        fault.run();
        node.tell(NodeCommand.RELEASE);
    }

    private void freezeNode(int leastMillis, int mostMillis) {
        node.freeze();
        pause(leastMillis, mostMillis);
        node.resume();
    }

    private void killNodeSoon() {
        pause(FULL_OUTAGE_MILLIS, 3000);
        fleet.kill(node);
    }

    private void cut(List<NodeProcess> victims, Runnable meanwhile) {
        NodeCommand how = random.nextInt(3) == 0 ? NodeCommand.REFUSE : NodeCommand.CUT;
        victims.forEach(victim -> victim.tell(how));
        long start = clock.now();
        meanwhile.run();
        long end = clock.now();
        victims.forEach(victim -> recorder.record(new Cut(victim.number, start, end)));
        victims.stream().filter(fleet.nodes()::contains).forEach(victim -> victim.tell(NodeCommand.RESTORE));
    }

    private void outage(Runnable meanwhile) {
        long start = clock.now();
        meanwhile.run();
        long end = clock.now();
        if (end - start >= FULL_OUTAGE_MILLIS * RunClock.MILLISECOND) {
            recorder.record(new Outage(start, end));
        }
    }

    /** At first local copies stay trusted while pushes are late. In the end a round trip outlasts every window. */
    private void slowLinks() {
        for (int millis : List.of(25, 75, 225)) {
            node.tell(NodeCommand.DELAY, millis + random.nextInt(millis / 3));
            pause(800, 1600);
        }
        node.tell(NodeCommand.RESTORE);
    }

    private void breakLink() {
        node.tell(
                anyOf(List.of(
                        NodeCommand.CUT_LINK,
                        NodeCommand.RESET_LINK,
                        NodeCommand.HOLD_REPLIES,
                        NodeCommand.BLACKHOLE_LINK)),
                primary.port());
        pause(1000, 3000);
        node.tell(NodeCommand.RESTORE);
    }

    /** With replicas, a long freeze ends in a failover, and the old primary wakes up believing that it still leads. */
    private void freezeRedis() {
        primary.freeze();
        whileRedisIsDown(() -> pause(300, 6000));
        primary.resume();
    }

    /** With replicas, it is mostly back before one of them takes over, and then they copy its old data. */
    private void restartRedis() {
        primaryStruckAt = clock.now();
        primary.kill();
        whileRedisIsDown(() -> pause(0, redis instanceof Deployment.Standalone ? 3000 : 600));
        primary.restart();
    }

    /** A node comes, writes and goes after the snapshot, while the others are cut off. Nobody knows to wait for it. */
    private void restartAfterUnseenWriter() {
        fleet.shutDown(List.of(node));
        List<NodeProcess> others = fleet.nodes();
        cut(others, () -> {
            // After the cut, or a heartbeat that the snapshot lacks would give the restart away.
            primary.call("SAVE");
            fleet.replenish();
            pause(2000, 3000);
            fleet.shutDown(fleet.nodes().stream()
                    .filter(visitor -> !others.contains(visitor))
                    .toList());
            restartRedis();
        });
    }

    private void whileRedisIsDown(Runnable meanwhile) {
        if (redis instanceof Deployment.Standalone) {
            outage(meanwhile);
        } else {
            meanwhile.run();
        }
    }

    private void deleteSnapshot() {
        List<?> directory = (List<?>) requireNonNull(primary.call("CONFIG", "GET", "dir"));
        try {
            Files.deleteIfExists(Path.of(directory.get(1).toString(), "dump.rdb"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Removes values, leases, marks and tombstones alike, and some tags and filter pages, as {@code maxmemory} may. */
    private void evict() {
        for (String kind : List.of("tag", "tag-writes", "filter")) {
            for (Object key :
                    (List<?>) requireNonNull(primary.call("KEYS", TestCache.NAMESPACE + "::" + kind + ":*"))) {
                if (ThreadLocalRandom.current().nextInt(3) == 0) {
                    primary.call("DEL", key.toString());
                }
            }
        }
        String[] command = Stream.concat(
                        Stream.of("EVAL", "for _, key in ipairs(ARGV) do redis.call('DEL', key) end", "0"),
                        redis.shards().getOrDefault(primary, List.of()).stream().map(TestCache::redisKey))
                .toArray(String[]::new);
        for (int round = 0; round < 3; round++) {
            primary.call(command);
            pause(300, 800);
        }
    }

    private void orderFailover() {
        replicated().orderFailover(primary);
        // Under Sentinel the old primary goes on taking writes, and loses them.
        pause(500, 1500);
    }

    /** Kills a primary whose replicas have fallen behind, and returns the one that has taken over. */
    private RedisServer loseWritesInFailover(RedisServer victim, Runnable meanwhile) {
        List<RedisServer> replicas = replicated().replicasOf(victim);
        replicas.forEach(RedisServer::freeze);
        victim.call("CLIENT", "KILL", "TYPE", "replica");
        pause(700, 1500);
        primaryStruckAt = clock.now();
        victim.kill();
        replicas.forEach(RedisServer::resume);
        meanwhile.run();
        redis.awaitHealthy();
        return replicas.stream()
                .filter(replica ->
                        String.valueOf(replica.call("INFO", "replication")).contains("role:master"))
                .findFirst()
                .orElseThrow();
    }

    /** One replica falls behind while the others keep up, and it is the only one that is there to take over. */
    private void failOverToLaggingReplica() {
        List<RedisServer> others = new ArrayList<>(replicated().replicasOf(primary));
        RedisServer lagging = others.remove(random.nextInt(others.size()));
        lagging.call("CONFIG", "SET", "masterauth", "refused by the primary");
        lagging.call("CLIENT", "KILL", "TYPE", "master");
        pause(700, 1500);
        others.forEach(RedisServer::freeze);
        primaryStruckAt = clock.now();
        primary.kill();
        lagging.call("CONFIG", "SET", "masterauth", "");
        redis.awaitHealthy();
        others.forEach(RedisServer::resume);
    }

    private Deployment.Replicated replicated() {
        return (Deployment.Replicated) redis;
    }

    private Resharding resharding() {
        return new Resharding((Deployment.Cluster) redis, primary, random);
    }

    private void pause(int leastMillis, int mostMillis) {
        RunClock.sleep(random.nextInt(leastMillis, mostMillis));
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
