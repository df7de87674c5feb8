package dev.seawall.cli.doctor;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Runs every check on every server of a deployment. */
public final class Doctor {
    private final Deployment deployment;
    private final Features features;
    private final String keyPrefix;
    private final boolean loggedIn;
    private final List<ServerFacts> servers = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    /** {@code loggedIn} says whether the connections were opened with a password. */
    public Doctor(Deployment deployment, Features features, String keyPrefix, boolean loggedIn) {
        this.deployment = deployment;
        this.features = features;
        this.keyPrefix = keyPrefix;
        this.loggedIn = loggedIn;
    }

    public Diagnosis run(boolean strict) {
        Failover failover = switch (deployment.kind()) {
            case STANDALONE -> new NoFailover();
            case SENTINEL -> new SentinelFailover(deployment, features);
            case CLUSTER -> new ClusterFailover(deployment);
        };
        List<Deployment.Member> replicas = failover.replicas();
        deployment.primaries().forEach(primary -> examine(primary, true));
        replicas.forEach(replica -> examine(replica, false));
        findings.addAll(failover.findings(servers));
        return Diagnosis.of(
                deployment.kind(), addressesOf(deployment.primaries()), addressesOf(replicas), findings, strict);
    }

    private void examine(Deployment.Member member, boolean primary) {
        ServerFacts server;
        try {
            String scratch = keyPrefix + ":doctor:" + UUID.randomUUID() + ":";
            server = ServerFacts.of(
                    member.orThrow(), primary, deployment.kind() == Deployment.Kind.CLUSTER, scratch, loggedIn);
        } catch (RedisUnavailableException failure) {
            String fix =
                    "See that it runs, and has the same users and certificates as the others. ACLs are not replicated.";
            Finding finding = primary
                    ? Finding.fail("connection", failure.getMessage() + ".", fix)
                    : Finding.warn("connection", failure.getMessage() + ". It is a replica, and may be promoted.", fix);
            findings.add(finding.on(member.address()));
            return;
        }
        servers.add(server);
        Stream.of(
                        new AccessChecks(server, features, keyPrefix).findings(),
                        new DataChecks(server, features).findings(),
                        Stream.of(new ExposureCheck(server).finding()))
                .flatMap(some -> some)
                .forEach(finding -> findings.add(finding.on(member.address())));
    }

    private static List<String> addressesOf(List<Deployment.Member> members) {
        return members.stream().map(Deployment.Member::address).toList();
    }
}
