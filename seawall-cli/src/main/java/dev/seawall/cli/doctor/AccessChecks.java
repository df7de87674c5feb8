package dev.seawall.cli.doctor;

import static dev.seawall.cli.doctor.Finding.fail;
import static dev.seawall.cli.doctor.Finding.ok;
import static dev.seawall.cli.doctor.Finding.unknown;
import static dev.seawall.cli.doctor.Finding.warn;

import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.redis.Server;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Whether a node can use a server at all, and with everything that makes it fast. */
record AccessChecks(ServerFacts server, Features features, String keyPrefix) {
    private static final int OLDEST_VERSION = 602;
    private static final double NEARLY_FULL = 0.9;

    Stream<Finding> findings() {
        return Stream.of(
                        Stream.of(version(), commands(), tracking()),
                        process(),
                        info(),
                        replication(),
                        writes(),
                        clients())
                .flatMap(findings -> findings);
    }

    private Finding version() {
        if (server.version() == 0) {
            return unknown("version", "INFO is refused.", "See that it is Redis 6.2 or later, or Valkey.");
        }
        String name = server.setting("valkey_version")
                .map(version -> "Valkey " + version)
                .orElse("Redis " + server.info().get("redis_version"));
        return server.version() >= OLDEST_VERSION
                ? ok("version", name + ".")
                : fail("version", name + " is too old.", "Upgrade to Redis 6.2 or later, or to Valkey.");
    }

    private Finding commands() {
        String otherUser = " If the application has another user, run this as that one.";
        if (server.probe().deniesKeys()) {
            return fail(
                    "acl",
                    "This user may not touch the keys of the namespace.",
                    "Add ~" + keyPrefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0")
                            + "* to its ACL, or name another --namespace." + otherUser);
        }
        Set<String> missing = new TreeSet<>(server.probe().refused());
        missing.removeAll(Set.of(CommandProbe.INFO, CommandProbe.TRACKING));
        if (!features.any() || (server.primary() && server.replicasOnline() == 0) || hidesReplication()) {
            missing.remove(CommandProbe.WAIT);
        }
        return missing.isEmpty()
                ? ok("acl", "This user may run every command that a node needs.")
                : fail(
                        "acl",
                        "Commands that a node needs are refused: " + String.join(", ", missing) + ".",
                        "Add +" + String.join(" +", missing)
                                + " to the user's ACL, and undo any rename-command for them." + otherUser);
    }

    private Finding tracking() {
        String cost = ", so each local copy is read again from Redis every maxStaleness, and waiters poll.";
        if (!server.resp3()) {
            return warn("tracking", "HELLO 3 is refused" + cost, "Use a server or proxy that speaks RESP3.");
        }
        if (server.probe().refused().contains(CommandProbe.TRACKING)) {
            return warn("tracking", "CLIENT TRACKING is refused" + cost, "Add +client|tracking to the user's ACL.");
        }
        Server.Limits found = server.limits();
        if (found != null && found.noTracking() != null) {
            return warn("tracking", "It " + found.noTracking() + cost, "Raise maxStaleness where Redis is too busy.");
        }
        return isNearlyFull("tracking_total_keys", "tracking-table-max-keys")
                ? warn(
                        "tracking",
                        "The tracking table is nearly full. When it is, Redis revokes local copies that are still good.",
                        "Raise tracking-table-max-keys above the number of keys that the fleet holds locally.")
                : ok("tracking", "Client tracking works, so local hits cost Redis nothing.");
    }

    private Stream<Finding> process() {
        Server.Limits found = server.limits();
        if (found == null) {
            return Stream.empty();
        }
        if (found.unsafeScripts() != null) {
            return Stream.of(
                    fail("server", "It " + found.unsafeScripts() + ". Nodes refuse it.", "Use Redis or Valkey."));
        }
        if (found.proxy() != null) {
            return Stream.of(warn(
                    "server",
                    "It " + found.proxy() + ", so nodes take it for a proxy, behind which a shard can fail over unseen."
                            + " Entries live for at most proxyTtl (" + Admin.DEFAULT_PROXY_TTL.toSeconds()
                            + " s by default), and key filters are off.",
                    "Connect to the shards themselves, or set proxyTtl to the staleness that a failover may leave."));
        }
        return Stream.of(ok("server", "One process is behind the connection, and its scripts are atomic."));
    }

    private Stream<Finding> replication() {
        return features.any() && hidesReplication()
                ? Stream.of(warn(
                        "wait",
                        "WAIT is refused, so locks and atomic values wait for no replica. A failover may lose their"
                                + " latest changes.",
                        "See what the service promises of a failover, or give them a Redis of their own."))
                : Stream.empty();
    }

    /** A node goes without {@code WAIT} only where no ACL or setting could bring it back. */
    private boolean hidesReplication() {
        return server.probe().refused().contains(CommandProbe.WAIT)
                && !Admin.isRealRunId(server.info().getOrDefault("run_id", ""));
    }

    private Stream<Finding> info() {
        return server.probe().refused().contains(CommandProbe.INFO)
                ? Stream.of(warn(
                        "info",
                        "INFO is refused. Nodes cannot tell a restart from an outage, so an outage of the whole fleet"
                                + " ends with empty caches. Locks and atomic values wait for no replica.",
                        "Add +info to the user's ACL, if your provider allows it."))
                : Stream.empty();
    }

    private Stream<Finding> writes() {
        String error = server.probe().writeError();
        if (!server.primary() || error == null) {
            return Stream.empty();
        }
        Finding finding = switch (error.substring(0, error.indexOf(' '))) {
            case "READONLY" -> fail("writes", "It is a replica, and takes no writes.", "Point the URI at the primary.");
            case "OOM" ->
                fail(
                        "writes",
                        "It is out of memory, so nothing new is cached.",
                        "Raise maxmemory, or set maxmemory-policy volatile-lru.");
            case "NOREPLICAS" ->
                fail(
                        "writes",
                        "It takes no writes, because it has fewer replicas than min-replicas-to-write.",
                        "Bring a replica back, or lower that setting.");
            case "MISCONF" ->
                fail(
                        "writes",
                        "It takes no writes, because it cannot save to its disk.",
                        "See its log and mend the disk. A cache needs no snapshots: save \"\".");
            default -> fail("writes", "It takes no commands now: " + error, "Wait, and run this again.");
        };
        return Stream.of(finding);
    }

    private Stream<Finding> clients() {
        return isNearlyFull("connected_clients", "maxclients")
                ? Stream.of(warn(
                        "clients",
                        "It is near maxclients. A node that reconnects may be turned away.",
                        "Raise maxclients. Each node needs one connection, or two with locks and replicas."))
                : Stream.empty();
    }

    private boolean isNearlyFull(String count, String limit) {
        long most = server.number(limit).orElse(0);
        return most > 0 && server.number(count).orElse(0) >= NEARLY_FULL * most;
    }
}
