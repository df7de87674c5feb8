package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Properties;

/**
 * What {@code INFO} says of the process at the other end of a connection.
 *
 * @param runId changes whenever Redis starts; empty if the server would not say
 * @param startedBy a local instant by which the process was certainly running
 */
public record ServerInfo(String runId, long startedBy, boolean clustered) {
    static ServerInfo parse(List<Object> reply, long receivedAt) {
        Properties info = new Properties();
        new String((byte[]) reply.get(0), UTF_8)
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> info.setProperty(pair[0], pair[1]));
        // The uptime is a difference of whole seconds, so it may be almost a second too long.
        long uptime = Math.max(0, Long.parseLong(info.getProperty("uptime_in_seconds", "0")) - 1);
        String mode = info.getProperty("redis_mode", info.getProperty("server_mode", ""));
        if (mode.equals("sentinel")) {
            throw new Misconfiguration.Found("it is a Sentinel, so use redis-sentinel://host:port#primary-name");
        }
        return new ServerInfo(
                info.getProperty("run_id", ""), receivedAt - SECONDS.toNanos(uptime), mode.equals("cluster"));
    }
}
