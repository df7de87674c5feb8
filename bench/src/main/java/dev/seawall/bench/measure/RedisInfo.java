package dev.seawall.bench.measure;

import static java.util.Objects.requireNonNull;

import dev.seawall.testkit.RedisServer;
import java.util.HashMap;
import java.util.Map;

/** What {@code INFO} said at one moment. */
public final class RedisInfo {
    private final Map<String, String> fields = new HashMap<>();

    public RedisInfo(String info) {
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> fields.put(pair[0], pair[1]));
    }

    public static RedisInfo of(RedisServer redis) {
        return new RedisInfo(String.valueOf(redis.call("INFO", "ALL")));
    }

    public String text(String field) {
        return requireNonNull(fields.get(field), () -> "INFO has no " + field);
    }

    public long count(String field) {
        return Long.parseLong(text(field));
    }

    public double cpuMicros() {
        return 1e6 * (Double.parseDouble(text("used_cpu_user")) + Double.parseDouble(text("used_cpu_sys")));
    }

    public long hits() {
        return count("keyspace_hits");
    }

    public long lookups() {
        return hits() + count("keyspace_misses");
    }
}
