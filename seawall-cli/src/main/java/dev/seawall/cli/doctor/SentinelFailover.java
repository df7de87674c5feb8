package dev.seawall.cli.doctor;

import static dev.seawall.cli.doctor.Finding.fail;
import static dev.seawall.cli.doctor.Finding.ok;
import static dev.seawall.cli.doctor.Finding.unknown;
import static dev.seawall.cli.doctor.Finding.warn;

import dev.seawall.cli.output.Formats;
import dev.seawall.internal.redis.Deployment;
import dev.seawall.internal.redis.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Whether the Sentinels could replace the primary, and soon. */
final class SentinelFailover implements Failover {
    private static final String CHECK = "sentinel";
    private static final int FEWEST = 3;

    private final Deployment deployment;
    private final Features features;
    private final String name;
    private final List<Deployment.Member> sentinels;

    SentinelFailover(Deployment deployment, Features features) {
        this.deployment = deployment;
        this.features = features;
        name = deployment.primaryName();
        sentinels = deployment.sentinels();
    }

    @Override
    public List<Deployment.Member> replicas() {
        for (Deployment.Member member : sentinels) {
            Server sentinel = member.server();
            List<String> addresses = sentinel == null
                    ? List.of()
                    : sentinel.ask("SENTINEL", "REPLICAS", name).records().stream()
                            .map(replica -> replica.get("ip") + ":" + replica.get("port"))
                            .toList();
            if (sentinel != null && !addresses.isEmpty()) {
                return deployment.replicas(addresses, sentinel);
            }
        }
        return List.of();
    }

    @Override
    public List<Finding> findings(List<ServerFacts> servers) {
        List<Finding> findings = new ArrayList<>(Failover.ofReplicas(servers).toList());
        for (Deployment.Member member : sentinels) {
            Server sentinel = member.server();
            List<Finding> own = sentinel == null
                    ? List.of(warn(CHECK, member.problem() + ".", "Start it, or take it out of the URI."))
                    : judge(sentinel);
            own.forEach(finding -> findings.add(finding.on(member.address())));
        }
        servers.stream()
                .filter(server -> features.any()
                        && server.primary()
                        && server.replicasOnline() < 2
                        && server.is("min-replicas-to-write", "0"))
                .forEach(server -> findings.add(warn(
                                "replicas",
                                "Locks and atomic values go on without a lone replica that is away, and its promotion would lose them.",
                                "Add a replica, or set min-replicas-to-write 1, at the price of no writes without a replica.")
                        .on(server.address())));
        return findings;
    }

    private List<Finding> judge(Server sentinel) {
        Server.Response response = sentinel.ask("SENTINEL", "MASTER", name);
        if (response.records().isEmpty()) {
            return List.of(warn(
                    CHECK,
                    "It does not tell of the primary '" + name + "': " + response.error(),
                    "Have it monitor that primary, or take it out of the URI."));
        }
        Map<String, String> view = response.records().get(0);
        long known = 1 + Long.parseLong(view.getOrDefault("num-other-sentinels", "0"));
        long downAfter = Long.parseLong(view.getOrDefault("down-after-milliseconds", "0"));
        String noQuorum = sentinel.ask("SENTINEL", "CKQUORUM", name).error();
        List<Finding> findings = new ArrayList<>();
        if (noQuorum != null) {
            findings.add(
                    noQuorum.startsWith("NOQUORUM")
                            ? fail(
                                    CHECK,
                                    "Too few Sentinels answer to agree on a failover.",
                                    "Start those that are down, or lower the quorum.")
                            : unknown(CHECK, "SENTINEL CKQUORUM is refused.", "Run it yourself, as an administrator."));
        }
        if (view.getOrDefault("flags", "").contains("_down")) {
            findings.add(warn(
                    CHECK,
                    "It takes the primary to be down.",
                    "See its log. With a password, it needs sentinel auth-pass."));
        }
        if (known < FEWEST) {
            findings.add(warn(
                    CHECK,
                    "With " + Formats.count(known, "Sentinel") + ", the loss of one rules a failover out.",
                    "Run three, on separate machines."));
        }
        if (known > sentinels.size()) {
            findings.add(warn(
                    CHECK,
                    "The URI lists " + sentinels.size() + " of " + known + " Sentinels, and nodes ask no others.",
                    "List them all, with commas. SENTINEL RESET forgets one that is gone for good."));
        }
        if (downAfter > SLOW_MILLIS) {
            findings.add(warn(
                    CHECK,
                    "After a crash, reads go to the database for over " + Formats.time(downAfter) + ".",
                    "Set sentinel down-after-milliseconds " + name + " 1000, or up to 5000 on a noisy network."));
        }
        return findings.isEmpty()
                ? List.of(ok(CHECK, known + " Sentinels have a quorum, and act after " + Formats.time(downAfter) + "."))
                : findings;
    }
}
