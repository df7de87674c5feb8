package dev.seawall.cli.doctor;

import static dev.seawall.cli.doctor.Finding.fail;
import static dev.seawall.cli.doctor.Finding.ok;
import static dev.seawall.cli.doctor.Finding.unknown;
import static dev.seawall.cli.doctor.Finding.warn;

import dev.seawall.cli.output.Formats;
import dev.seawall.internal.admin.Admin;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What a server loses when its memory is full, and when it restarts. */
record DataChecks(ServerFacts server, Features features) {
    private static final double NEARLY_FULL = 0.9;

    Stream<Finding> findings() {
        return Stream.of(eviction(), persistence());
    }

    private Finding eviction() {
        OptionalLong limit = server.number("maxmemory");
        String policy = server.setting("maxmemory-policy").orElse(null);
        String wanted = "maxmemory-policy " + (features.locks() ? "noeviction" : "volatile-lru");
        if (limit.isEmpty() || policy == null) {
            return unknown(
                    "eviction", "INFO and CONFIG are refused.", "See that it has a maxmemory, and " + wanted + ".");
        }
        if (limit.getAsLong() == 0) {
            return warn(
                    "eviction",
                    "It has no maxmemory, so it can grow until the system kills it.",
                    "Set maxmemory well below the machine's memory, and " + wanted + ".");
        }
        String fix = "Set " + wanted + ".";
        if (Admin.evictsAnyKey(policy) && features.atomics()) {
            return fail("eviction", policy + " evicts any key, so Seawall refuses atomic values and counters.", fix);
        }
        if (!policy.equals("noeviction") && features.locks()) {
            String risk =
                    policy + " can evict a lock that is held, after which only its fencing token protects the data.";
            String either = "Set " + wanted + ", or give locks a Redis of their own.";
            return server.number("evicted_keys").orElse(0) > 0
                    ? fail("eviction", risk + " This server has evicted keys since it started.", either)
                    : warn("eviction", risk, either);
        }
        if (policy.endsWith("-random")) {
            return warn("eviction", policy + " can evict the hash of generations, which clears every cache.", fix);
        }
        if (policy.equals("volatile-ttl")) {
            return warn("eviction", policy + " evicts leases, marks and locks first, since they expire soonest.", fix);
        }
        if (Admin.evictsAnyKey(policy)) {
            return warn(
                    "eviction",
                    policy + " suits caches, but Seawall refuses atomic values and counters under it.",
                    fix);
        }
        if (policy.equals("noeviction") && server.number("used_memory").orElse(0) >= NEARLY_FULL * limit.getAsLong()) {
            return warn(
                    "eviction",
                    "Memory is over 90% full, under noeviction. When it is full, nothing new is cached, and atomic values and counters cannot change.",
                    "Raise maxmemory" + (features.locks() ? "." : ", or set " + wanted + "."));
        }
        return ok("eviction", "maxmemory is " + Formats.bytes(limit.getAsLong()) + ", with " + policy + ".");
    }

    private Finding persistence() {
        boolean logs = server.is("appendonly", "yes") || server.is("aof_enabled", "1");
        if (server.is("rdb_last_bgsave_status", "err") || server.is("aof_last_write_status", "err")) {
            return warn(
                    "persistence",
                    "Its last save to disk failed. Redis stops taking writes for that, unless told not to.",
                    "See its log, and mend the disk.");
        }
        if (logs && server.is("appendfsync", "always")) {
            return warn(
                    "persistence",
                    "With appendfsync always, every fill, invalidation and heartbeat waits for the disk.",
                    "Set appendfsync everysec, unless other data needs this.");
        }
        if (logs) {
            return ok("persistence", "It has an append-only file, so atomic values outlast a restart.");
        }
        if (!features.atomics()) {
            return ok("persistence", "Caches and locks need none.");
        }
        return server.is("appendonly", "no") || server.is("aof_enabled", "0")
                ? fail(
                        "persistence",
                        "It has no append-only file, so a restart loses or rewinds atomic values and counters.",
                        "Set appendonly yes.")
                : unknown("persistence", "INFO and CONFIG are refused.", "See that it has appendonly yes.");
    }
}
