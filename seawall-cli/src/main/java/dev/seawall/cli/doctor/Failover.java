package dev.seawall.cli.doctor;

import dev.seawall.internal.redis.Deployment;
import java.util.List;
import java.util.stream.Stream;

/** What a kind of deployment adds to its primaries. */
interface Failover {
    /** Reads go to the database for as long as it takes to notice that a primary is gone. */
    long SLOW_MILLIS = 5000;

    /** Connects to the servers that may become primaries. */
    List<Deployment.Member> replicas();

    /** Judges the deployment as a whole, given its data servers that answered. */
    List<Finding> findings(List<ServerFacts> servers);

    /** Judges whether each primary could be replaced. */
    static Stream<Finding> ofReplicas(List<ServerFacts> servers) {
        return servers.stream()
                .filter(server -> server.primary() || server.is("master_link_status", "down"))
                .map(server -> ofReplicas(server).on(server.address()));
    }

    private static Finding ofReplicas(ServerFacts server) {
        if (!server.primary()) {
            return Finding.warn(
                    "replicas",
                    "This replica is cut off from its primary.",
                    "See its log. With a password, it needs masterauth.");
        }
        if (server.info().isEmpty()) {
            return Finding.unknown("replicas", "INFO is refused.", "See that each primary has a replica.");
        }
        return server.replicasOnline() > 0
                ? Finding.ok("replicas", "A replica is online to take over.")
                : Finding.warn(
                        "replicas", "This primary has no replica online, so nothing can take over.", "Add a replica.");
    }
}
