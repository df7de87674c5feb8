package dev.seawall.spring.internal.actuator;

import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A node's health, in terms that both lines of Boot can take. It is read from memory, so a frozen Redis cannot stall a probe.
 *
 * <p>{@code DEGRADED} is not in Boot's order of statuses, and is left out of it on purpose: the overall status then stays
 * {@code UP}, which is the only one that some registries and load balancers keep in rotation.
 */
record NodeHealth(String status, Map<String, Object> details) {
    private static final NodeHealth NOT_STARTED =
            new NodeHealth("UNKNOWN", Map.of("redis", "The application has not used Seawall yet."));

    static NodeHealth of(RunningNode node) {
        return node.find().map(NodeHealth::of).orElse(NOT_STARTED);
    }

    private static NodeHealth of(Seawall node) {
        NodeStats stats = node.stats();
        String redis = node.isLocal() ? "none, since the node is local" : "in use";
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("redis", stats.redisProblem() != null ? stats.redisProblem() : redis);
        details.put("liveNodes", stats.liveNodes());
        details.put("fleetMode", stats.fleetMode());
        details.put("undeliveredInvalidations", stats.undeliveredInvalidations());
        details.put("loadLimit", stats.loadLimit());
        details.put("runningLoads", stats.runningLoads());
        details.put("queuedLoads", stats.queuedLoads());
        return new NodeHealth(stats.usingRedis() ? "UP" : "DEGRADED", details);
    }
}
