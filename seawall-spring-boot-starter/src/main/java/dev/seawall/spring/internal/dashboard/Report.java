package dev.seawall.spring.internal.dashboard;

import dev.seawall.CacheStats;
import dev.seawall.HotKey;
import dev.seawall.NodeStats;
import dev.seawall.spring.internal.diagnosis.Finding;
import dev.seawall.spring.internal.diagnosis.History;
import dev.seawall.spring.internal.diagnosis.Period;
import dev.seawall.spring.internal.diagnosis.Rates;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * The endpoint's JSON. As an {@link OperationResponseBody} it is safe from the application's own Jackson settings. Times
 * are milliseconds of the epoch.
 *
 * @param process as {@code pid@host}
 * @param findings never empty, and the gravest first
 * @param rates of the last seconds; like all that can be null, null until the node has started
 * @param caches one page of them
 * @param hotKeys of all caches
 * @param tables of all caches, over the listing's period
 */
public record Report(
        String application,
        String process,
        long time,
        List<Finding> findings,
        @Nullable Rates rates,
        @Nullable Redis redis,
        @Nullable Loads loads,
        History.@Nullable Gate gate,
        @Nullable Listing listing,
        List<Cache> caches,
        List<HotKey> hotKeys,
        List<Period.TableCost> tables,
        List<History.Second> history)
        implements OperationResponseBody {

    public record Redis(
            boolean local,
            boolean inUse,
            long since,
            boolean refusing,
            boolean full,
            int liveNodes,
            long heartbeatAgeMillis,
            int undeliveredInvalidations) {
        static Redis of(boolean local, NodeStats node, long since) {
            return new Redis(
                    local,
                    node.usingRedis(),
                    since,
                    node.redisRefusal() != null,
                    node.redisFull(),
                    node.liveNodes(),
                    node.heartbeatAge().toMillis(),
                    node.undeliveredInvalidations());
        }
    }

    /** The loads that have not ended. */
    public record Loads(int overdue, long oldestMillis) {}

    /**
     * Which caches the report lists.
     *
     * @param seconds the true length of the period that their rates are of
     * @param offset how many of the matching ones come before them
     */
    public record Listing(long seconds, int all, int matching, int offset, int pageSize) {}

    public record Cache(
            String name, Rates rates, CacheStats stats, List<HotKey> hotKeys, List<Period.TableCost> tables) {}
}
