package dev.seawall.cli.doctor;

import dev.seawall.internal.redis.Deployment;
import java.util.List;

/** A lone primary. Its replicas are left alone, since no node would turn to them. */
final class NoFailover implements Failover {
    @Override
    public List<Deployment.Member> replicas() {
        return List.of();
    }

    @Override
    public List<Finding> findings(List<ServerFacts> servers) {
        return List.of(Finding.ok(
                "replicas",
                "The URI names one server. While that is down, reads go to the database through the gate."));
    }
}
