package dev.seawall.chaos.fault;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.TestCache;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The Redis servers of a run. */
sealed interface Deployment extends AutoCloseable {
    String uri();

    /** Returns each primary that owns some of the workload's keys, with those keys. */
    Map<RedisServer, List<Integer>> shards();

    List<RedisServer> replicas();

    /** Waits until the servers that are running agree on who serves what. */
    void awaitHealthy();

    /** Brings back the servers that are dead, and waits until all is healthy. */
    void heal();

    @Override
    void close();

    /** A deployment that can fail over. */
    sealed interface Replicated extends Deployment {
        List<RedisServer> replicasOf(RedisServer primary);

        void orderFailover(RedisServer primary);
    }

    record Standalone(RedisServer server) implements Deployment {
        @Override
        public String uri() {
            return server.uri();
        }

        @Override
        public Map<RedisServer, List<Integer>> shards() {
            return Map.of(server, TestCache.allKeys().boxed().toList());
        }

        @Override
        public List<RedisServer> replicas() {
            return List.of();
        }

        @Override
        public void awaitHealthy() {}

        @Override
        public void heal() {
            if (!server.isRunning()) {
                server.restart();
            }
        }

        @Override
        public void close() {
            server.close();
        }
    }

    record Sentinel(RedisSentinel group) implements Replicated {
        @Override
        public String uri() {
            return group.uri();
        }

        @Override
        public Map<RedisServer, List<Integer>> shards() {
            return Map.of(group.primary(), TestCache.allKeys().boxed().toList());
        }

        @Override
        public List<RedisServer> replicas() {
            return group.replicas();
        }

        @Override
        public List<RedisServer> replicasOf(RedisServer primary) {
            return group.replicas();
        }

        @Override
        public void orderFailover(RedisServer primary) {
            if (group.primary().equals(primary)) {
                group.failover();
            }
        }

        @Override
        public void awaitHealthy() {
            group.awaitHealthy();
        }

        @Override
        public void heal() {
            group.heal();
        }

        @Override
        public void close() {
            group.close();
        }
    }

    record Cluster(RedisCluster group) implements Replicated {
        static int slotOf(int key) {
            return SlotHash.getSlot(TestCache.redisKey(key));
        }

        @Override
        public String uri() {
            return group.servers().stream()
                    .map(server -> "127.0.0.1:" + server.port())
                    .collect(joining(",", "redis://", ""));
        }

        /** Returns the owner of each slot. */
        List<RedisServer> owners() {
            Map<Long, RedisServer> byPort =
                    group.servers().stream().collect(toMap(server -> (long) server.port(), server -> server));
            RedisServer[] owners = new RedisServer[RedisCluster.SLOTS];
            for (Object item : (List<?>) requireNonNull(group.ownerOf(0).call("CLUSTER", "SLOTS"))) {
                List<?> range = (List<?>) item;
                RedisServer owner = byPort.get((Long) ((List<?>) range.get(2)).get(1));
                Arrays.fill(owners, ((Long) range.get(0)).intValue(), ((Long) range.get(1)).intValue() + 1, owner);
            }
            return List.of(owners);
        }

        @Override
        public Map<RedisServer, List<Integer>> shards() {
            List<RedisServer> owners = owners();
            return TestCache.allKeys()
                    .boxed()
                    .collect(groupingBy(key -> owners.get(slotOf(key)), LinkedHashMap::new, toList()));
        }

        @Override
        public List<RedisServer> replicas() {
            List<RedisServer> primaries = group.primaries();
            return group.servers().stream()
                    .filter(server -> !primaries.contains(server))
                    .toList();
        }

        @Override
        public List<RedisServer> replicasOf(RedisServer primary) {
            return group.replicasOf(primary);
        }

        @Override
        public void orderFailover(RedisServer primary) {
            group.failover(primary);
        }

        @Override
        public void awaitHealthy() {
            group.awaitHealthy();
        }

        @Override
        public void heal() {
            group.heal();
        }

        @Override
        public void close() {
            group.close();
        }
    }
}
