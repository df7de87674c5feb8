package dev.seawall.cli.doctor;

import static dev.seawall.cli.doctor.Finding.fail;
import static dev.seawall.cli.doctor.Finding.ok;
import static dev.seawall.cli.doctor.Finding.unknown;
import static dev.seawall.cli.doctor.Finding.warn;

import dev.seawall.cli.output.Formats;
import dev.seawall.internal.redis.Deployment;
import dev.seawall.internal.redis.Server;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Whether a Cluster serves every slot, and would outlast the loss of a primary. */
final class ClusterFailover implements Failover {
    private static final String CHECK = "cluster";
    private static final int FEWEST = 3;

    private final Deployment deployment;
    private final @Nullable Server asked;
    private final List<String> lines;

    ClusterFailover(Deployment deployment) {
        this.deployment = deployment;
        asked = deployment.primaries().stream()
                .map(Deployment.Member::server)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        lines = asked == null
                ? List.of()
                : asked.ask("CLUSTER", "NODES").texts().stream()
                        .flatMap(String::lines)
                        .filter(line -> !line.isBlank())
                        .toList();
    }

    @Override
    public List<Deployment.Member> replicas() {
        List<String> addresses = lines.stream()
                .filter(line ->
                        nodeOf(line).getSlaveOf() != null && !nodeOf(line).is(NodeFlag.NOADDR))
                .map(ClusterFailover::addressOf)
                .toList();
        return asked == null ? List.of() : deployment.replicas(addresses, asked);
    }

    @Override
    public List<Finding> findings(List<ServerFacts> servers) {
        List<Finding> findings = new ArrayList<>(Failover.ofReplicas(servers).toList());
        findings.add(coverage());
        servers.forEach(server -> settingsOf(server).forEach(finding -> findings.add(finding.on(server.address()))));
        return findings;
    }

    private Finding coverage() {
        int served = lines.stream()
                .map(ClusterFailover::nodeOf)
                .filter(node -> !node.is(NodeFlag.FAIL))
                .mapToInt(node -> node.getSlots().size())
                .sum();
        int primaries = deployment.primaries().size();
        if (served < SlotHash.SLOT_COUNT) {
            return fail(
                    CHECK,
                    Formats.count(SlotHash.SLOT_COUNT - served, "slot has", "slots have") + " no live primary.",
                    "Bring the primary back or promote its replica, then run redis-cli --cluster check.");
        }
        return primaries < FEWEST
                ? warn(
                        CHECK,
                        "With " + Formats.count(primaries, "primary", "primaries")
                                + ", no majority is left to vote for a failover.",
                        "Run at least three.")
                : ok(CHECK, primaries + " primaries serve every slot.");
    }

    private static List<Finding> settingsOf(ServerFacts server) {
        OptionalLong timeout = server.number("cluster-node-timeout");
        if (timeout.isEmpty()) {
            return List.of(unknown(
                    CHECK,
                    "CONFIG is refused.",
                    "See that it has cluster-require-full-coverage no, and a cluster-node-timeout of at most 5000."));
        }
        List<Finding> findings = new ArrayList<>();
        if (server.is("cluster-require-full-coverage", "yes")) {
            findings.add(warn(
                    CHECK,
                    "When one shard is down, every shard refuses commands.",
                    "Set cluster-require-full-coverage no."));
        }
        if (timeout.getAsLong() > SLOW_MILLIS) {
            findings.add(warn(
                    CHECK,
                    "After a crash, a shard's reads go to the database for over " + Formats.time(timeout.getAsLong())
                            + ".",
                    "Set cluster-node-timeout 2000, or up to 5000 on a noisy network."));
        }
        return findings;
    }

    private static RedisClusterNode nodeOf(String line) {
        return ClusterPartitionParser.parse(line).getPartition(0);
    }

    /** The second column is ip:port@bus,hostname. Nodes prefer the name, because certificates are for names. */
    private static String addressOf(String line) {
        String[] names = line.split(" ", 3)[1].split(",", -1);
        String byIp = names[0].replaceFirst("@.*", "");
        return names.length > 1 && !names[1].isEmpty() ? names[1] + byIp.substring(byIp.lastIndexOf(':')) : byIp;
    }
}
