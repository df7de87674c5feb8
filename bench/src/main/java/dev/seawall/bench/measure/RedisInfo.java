package dev.seawall.bench.measure;

import static java.util.Objects.requireNonNull;

import dev.seawall.testkit.RedisServer;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code INFO} said at one moment. */
public final class RedisInfo {
    private static final Pattern CLIENT_MEMORY = Pattern.compile("tot-mem=(\\d+)");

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

    public long inputBytes() {
        return count("total_net_input_bytes");
    }

    public long lookups() {
        return hits() + count("keyspace_misses");
    }

    /** The memory in use, without the buffers of connections. {@code INFO}'s figure for those lags by up to a second. */
    public static long dataBytes(RedisServer redis) {
        long buffers = CLIENT_MEMORY
                .matcher(String.valueOf(redis.call("CLIENT", "LIST")))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
        return of(redis).count("used_memory") - buffers;
    }

    public long scriptCalls() {
        return scriptTotal("calls");
    }

    public long scriptMicros() {
        return scriptTotal("usec");
    }

    private long scriptTotal(String name) {
        return Stream.of("cmdstat_eval", "cmdstat_evalsha")
                .flatMap(command -> Stream.of(fields.getOrDefault(command, "").split(",")))
                .filter(pair -> pair.startsWith(name + "="))
                .mapToLong(pair -> Long.parseLong(pair.substring(name.length() + 1)))
                .sum();
    }
}
