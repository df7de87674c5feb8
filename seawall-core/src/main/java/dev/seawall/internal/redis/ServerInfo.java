package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Map;

/**
 * What {@code INFO} says of the process at the other end of a connection.
 *
 * @param runId changes whenever Redis starts; empty if the server would not say
 * @param startedBy a local instant by which the process was certainly running
 */
public record ServerInfo(String runId, long startedBy, boolean clustered) {
    static ServerInfo parse(List<Object> reply, long receivedAt) {
        Map<String, String> info = Info.fieldsOf(reply);
        // The uptime is a difference of whole seconds, so it may be almost a second too long.
        long uptime = Math.max(0, Long.parseLong(info.getOrDefault("uptime_in_seconds", "0")) - 1);
        String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", ""));
        if (mode.equals("sentinel")) {
            throw new Misconfiguration.Found("it is a Sentinel, so use redis-sentinel://host:port#primary-name");
        }
        return new ServerInfo(
                info.getOrDefault("run_id", ""), receivedAt - SECONDS.toNanos(uptime), mode.equals("cluster"));
    }
}
