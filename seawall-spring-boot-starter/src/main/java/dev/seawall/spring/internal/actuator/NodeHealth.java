package dev.seawall.spring.internal.actuator;

import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.spring.internal.diagnosis.Diagnosis;
import dev.seawall.spring.internal.diagnosis.Finding;
import dev.seawall.spring.internal.diagnosis.History;
import dev.seawall.spring.internal.diagnosis.Sampler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * A node's health, in terms that both lines of Boot can take. It is read from memory, so a frozen Redis cannot stall a probe.
 *
 * <p>{@code DEGRADED} is not in Boot's order of statuses, and is left out of it on purpose: the overall status then stays
 * {@code UP}, which is the only one that some registries and load balancers keep in rotation.
 */
record NodeHealth(String status, Map<String, Object> details) {
    private static final NodeHealth NOT_STARTED =
            new NodeHealth("UNKNOWN", Map.of("redis", "The application has not used Seawall yet."));

    /** It is degraded exactly while the dashboard is not green. */
    static NodeHealth of(RunningNode node, Sampler sampler) {
        return node.find().map(seawall -> of(seawall, sampler, kind -> true)).orElse(NOT_STARTED);
    }

    static NodeHealth ofRedis(RunningNode node, Sampler sampler) {
        return node.find()
                .map(seawall -> of(seawall, sampler, Finding.Kind::isOfRedis))
                .orElse(NOT_STARTED);
    }

    private static NodeHealth of(Seawall node, Sampler sampler, Predicate<Finding.Kind> counts) {
        History.View past = sampler.view(node);
        List<String> troubles = Diagnosis.of(node, past).stream()
                .filter(finding -> finding.level().isTrouble() && counts.test(finding.kind()))
                .map(finding -> (finding.title() + ". " + finding.detail() + " "
                                + String.join("; ", finding.commands()))
                        .strip())
                .toList();
        NodeStats stats = past.now().node();
        String redis = node.isLocal()
                ? "none, since the node is local"
                : Objects.requireNonNullElse(stats.redisRefusal(), "in use");
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("findings", troubles);
        details.put("redis", Objects.requireNonNullElse(stats.redisProblem(), redis));
        details.put("liveNodes", stats.liveNodes());
        details.put("fleetMode", stats.fleetMode());
        details.put("undeliveredInvalidations", stats.undeliveredInvalidations());
        details.put("loadLimit", stats.loadLimit());
        details.put("runningLoads", stats.runningLoads());
        details.put("queuedLoads", stats.queuedLoads());
        return new NodeHealth(troubles.isEmpty() ? "UP" : "DEGRADED", details);
    }
}
