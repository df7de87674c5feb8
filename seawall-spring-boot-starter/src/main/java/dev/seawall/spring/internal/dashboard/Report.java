package dev.seawall.spring.internal.dashboard;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * The endpoint's JSON. As an {@link OperationResponseBody} it is safe from the application's own Jackson settings. Times
 * are milliseconds of the epoch.
 *
 * @param process as {@code pid@host}
 * @param findings never empty, and the gravest first
 * @param rates like {@code redis} and {@code gate}, null until the node has started
 */
public record Report(
        String application,
        String process,
        long time,
        List<Finding> findings,
        @Nullable Rates rates,
        @Nullable Redis redis,
        @Nullable Gate gate,
        List<Cache> caches,
        List<Second> history)
        implements OperationResponseBody {

    public record Redis(
            boolean inUse, long since, int liveNodes, long heartbeatAgeMillis, int undeliveredInvalidations) {
        static Redis of(NodeStats node, long since) {
            return new Redis(
                    node.usingRedis(),
                    since,
                    node.liveNodes(),
                    node.heartbeatAge().toMillis(),
                    node.undeliveredInvalidations());
        }
    }

    public record Gate(int limit, int running, int queued) {
        static Gate of(NodeStats node) {
            return new Gate(node.loadLimit(), node.runningLoads(), node.queuedLoads());
        }
    }

    public record Cache(String name, Rates rates, CacheStats stats, List<HotKey> hotKeys) {}

    public record HotKey(String key, double share) {}

    public record Second(long time, Rates rates, boolean usingRedis, Gate gate) {}
}
