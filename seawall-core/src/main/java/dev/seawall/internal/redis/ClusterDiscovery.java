package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads {@code CLUSTER NODES} from a linked primary or, if there is none, from each known node in turn. */
final class ClusterDiscovery implements Discovery {
    private final List<Endpoint> seeds;
    private final Connector connector;
    private volatile List<Endpoint> known;
    private int turn;

    ClusterDiscovery(List<Endpoint> seeds, Connector connector) {
        this.seeds = seeds;
        this.connector = connector;
        this.known = seeds;
    }

    @Override
    public CompletableFuture<Layout> discover(List<Link> links) {
        if (!links.isEmpty()) {
            return ask(links.get(0).connection());
        }
        List<Endpoint> candidates = known;
        return connector
                .toServer(candidates.get(Math.floorMod(turn++, candidates.size())))
                .thenCompose(connection -> ask(connection).whenComplete((layout, failure) -> connection.close()));
    }

    private CompletableFuture<Layout> ask(Connection connection) {
        return connection.send(
                Command.toServer(CommandType.CLUSTER, "NODES"),
                reply -> parse(new String((byte[]) reply.get(0), UTF_8), connection.endpoint()));
    }

    private Layout parse(String nodes, Endpoint asked) {
        Map<Endpoint, BitSet> primaries = new HashMap<>();
        Set<Endpoint> everyNode = new LinkedHashSet<>(seeds);
        Map<String, String> hostNames = hostNamesIn(nodes);
        for (RedisClusterNode node : ClusterPartitionParser.parse(nodes)) {
            Endpoint endpoint = endpointOf(node, hostNames, asked);
            if (node.is(NodeFlag.NOADDR) || node.is(NodeFlag.HANDSHAKE)) {
                continue;
            }
            everyNode.add(endpoint);
            BitSet slots = new BitSet(SlotHash.SLOT_COUNT);
            node.forEachSlot(slots::set);
            // A primary with no slots yet is linked too, because it is about to be sent ASK redirects.
            if (!slots.isEmpty() || (node.is(NodeFlag.UPSTREAM) && !node.is(NodeFlag.FAIL))) {
                primaries.put(endpoint, slots);
            }
        }
        known = List.copyOf(everyNode);
        return new Layout(true, primaries);
    }

    private static Endpoint endpointOf(RedisClusterNode node, Map<String, String> hostNames, Endpoint asked) {
        // A node that has never met another does not know its own address.
        return node.getUri() == null
                ? asked
                : new Endpoint(
                        hostNames.getOrDefault(node.getNodeId(), node.getUri().getHost()),
                        node.getUri().getPort());
    }

    /** A line starts {@code id ip:port@bus,hostname}. An announced name wins, because certificates are for names. */
    private static Map<String, String> hostNamesIn(String nodes) {
        Map<String, String> names = new HashMap<>();
        for (String line : nodes.lines().toList()) {
            String[] columns = line.split(" ", 3);
            String[] address = columns.length < 3 ? new String[0] : columns[1].split(",", -1);
            if (address.length > 1 && !address[1].isEmpty()) {
                names.put(columns[0], address[1]);
            }
        }
        return names;
    }

    @Override
    public Duration period() {
        return Duration.ofSeconds(2);
    }
}
