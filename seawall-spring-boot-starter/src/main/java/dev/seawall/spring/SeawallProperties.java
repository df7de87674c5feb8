package dev.seawall.spring;

import dev.seawall.Consistency;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code seawall.*} properties. One that is left out keeps the default of the builder's option.
 *
 * @param enabled Whether to set Seawall up at all.
 * @param redis Redis URI, in place of spring.data.redis.*.
 * @param local Whether to run one node with no Redis, for development and tests. The settings of Redis are then ignored.
 * @param namespace What every Redis key starts with. By default spring.cache.redis.key-prefix, or else spring.application.name.
 * @param maxConcurrentLoads Cap on the loads that run at once on this node. Below it, the limit adapts to the database.
 * @param maxLoadsPerSecond Limit on the rate of loads on this node.
 * @param maxFleetLoadsPerSecond Limit on the rate of loads of all nodes together.
 * @param localBudget Heap that the local copies of all caches share, by use. By default a tenth of the maximum heap.
 * @param redisTimeout How long Redis may owe an answer before it is taken to be down. By default 500ms.
 * @param proxyTtl The longest TTL of any entry behind a proxy, where a shard can fail over unseen. By default 30s.
 * @param replayWait How long to wait for other nodes after an outage, before written caches are cleared. By default 3s.
 * @param observeDataSources Whether DataSource beans get a proxy, through which Seawall follows transactions that Spring does not run.
 * @param adoptCacheManager Whether Seawall serves the caches of the application's own RedisCacheManager, which goes on deciding their names, prefixes and TTLs.
 * @param observeRedisDeletes Whether RedisConnectionFactory beans get a proxy, through which a delete of a key in Spring's layout evicts Seawall's entry.
 * @param databaseNames For SQL tracking, a name for the database of a DataSource bean, by bean name. Databases with the same default name, as all MySQL servers have, need one each.
 * @param outbox The outbox, which keeps invalidations in the database until Redis has them.
 * @param capture Change capture, which needs seawall-cdc.
 * @param defaults Options of every cache.
 * @param caches Options by cache name, which override the defaults.
 */
@ConfigurationProperties(prefix = "seawall", ignoreUnknownFields = false)
public record SeawallProperties(
        @DefaultValue("true") boolean enabled,
        @Nullable String redis,
        @DefaultValue("false") boolean local,
        @Nullable String namespace,
        @Nullable Integer maxConcurrentLoads,
        @Nullable Double maxLoadsPerSecond,
        @Nullable Double maxFleetLoadsPerSecond,
        @Nullable DataSize localBudget,
        @Nullable Duration redisTimeout,
        @Nullable Duration proxyTtl,
        @Nullable Duration replayWait,
        @DefaultValue("true") boolean observeDataSources,
        @DefaultValue("false") boolean adoptCacheManager,
        @DefaultValue("true") boolean observeRedisDeletes,
        @DefaultValue Map<String, String> databaseNames,
        @DefaultValue Outbox outbox,
        @DefaultValue @NestedConfigurationProperty CaptureProperties capture,
        @DefaultValue Cache defaults,
        @DefaultValue Map<String, Cache> caches) {

    /**
     * The options of a cache.
     *
     * @param ttl The longest that a value is served. By default spring.cache.redis.time-to-live, or else 10m.
     * @param absentTtl The same for null and an empty result. By default 30s, or half of ttl if that is less.
     * @param ttlJitter The largest share by which each TTL is shortened at random. By default 0.1.
     * @param cacheNullValues Whether null and an empty result are cached. By default spring.cache.redis.cache-null-values.
     * @param consistency How soon other nodes see a write. By default bounded.
     * @param maxStaleness How long a value is trusted without word from Redis. By default 1s, or 100ms when strong.
     * @param replicaLag How far behind the database that the methods read may be.
     * @param maxLoadTime How long others wait for a load. By default 30s.
     * @param maxLocalBytes Cap on the local copies of each type that the cache's methods return. By default none but seawall.local-budget.
     * @param refreshAhead True to reload a key that is read in the last third of its TTL, or another share, such as 0.25.
     * @param expiryGrace How long past its TTL a value is served while it is reloaded.
     * @param codec Format of the values in Redis. By default binary, or the serializer of a RedisCacheConfiguration.
     * @param allowTypes Classes that values may hold, besides the declared ones.
     * @param allowPackages Packages whose classes values may hold, besides the application's own.
     * @param maxValueBytes The largest encoded value that is cached. By default 8MB.
     * @param compressAbove The size above which a value is compressed. By default 1KB.
     * @param shareValues Whether callers share one instance of a mutable value, which they must then not change.
     * @param serveStaleFor How long the last known value may answer when Redis is away, or a load is shed or fails.
     * @param fallbackAfter How long a read may take before the last known value or the fallback answers.
     * @param waitersTakeFallback Whether the fallback answers while another caller loads the key.
     * @param refuseLoadsInOutage Whether a miss throws, instead of loading, while Redis cannot be used.
     * @param gate Which gate the loads pass. By default the one that the node's caches share.
     * @param maxConcurrentLoads Cap of the cache's own gate. By default 2048.
     * @param breakOn Exceptions that the loader's breaker counts, besides time-outs.
     * @param audit True to compare one cached value a second with what its method returns, or another rate, such as 0.1.
     * @param adopt Whether adopt-cache-manager applies to the cache; force also lets Seawall bypass a cache writer, key serializer or connection factory. By default on.
     * @param startInShadow Whether the cache is in shadow mode until somebody sets its mode.
     * @param trackSql Whether entries depend on the rows that their method read, so that SQL writes evict them. It needs seawall-sql.
     * @param singleThreadedLoads Whether the methods of a tracked cache hand no reads to thread pools other than Spring's executors. It gains hits.
     */
    public record Cache(
            @Nullable Duration ttl,
            @Nullable Duration absentTtl,
            @Nullable Double ttlJitter,
            @Nullable Boolean cacheNullValues,
            @Nullable Consistency consistency,
            @Nullable Duration maxStaleness,
            @Nullable Duration replicaLag,
            @Nullable Duration maxLoadTime,
            @Nullable DataSize maxLocalBytes,
            @Nullable String refreshAhead,
            @Nullable Duration expiryGrace,
            @Nullable Format codec,
            @Nullable List<Class<?>> allowTypes,
            @Nullable List<String> allowPackages,
            @Nullable DataSize maxValueBytes,
            @Nullable DataSize compressAbove,
            @Nullable Boolean shareValues,
            @Nullable Duration serveStaleFor,
            @Nullable Duration fallbackAfter,
            @Nullable Boolean waitersTakeFallback,
            @Nullable Boolean refuseLoadsInOutage,
            @Nullable Gate gate,
            @Nullable Integer maxConcurrentLoads,
            @Nullable List<Class<?>> breakOn,
            @Nullable String audit,
            @Nullable Adopt adopt,
            @Nullable Boolean startInShadow,
            @Nullable Boolean trackSql,
            @Nullable Boolean singleThreadedLoads) {}

    /**
     * The options of the outbox.
     *
     * @param enabled Whether each write is recorded in the application's DataSource until Redis has confirmed it.
     * @param createSchema Whether the table is created at the start if it is missing.
     * @param coverOutages Whether the table keeps local entries current while Redis is away. Every node needs it.
     * @param table Name of the table. By default seawall_outbox.
     * @param interval How soon another node takes up what a writer did not deliver. By default 1s.
     */
    public record Outbox(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("false") boolean createSchema,
            @DefaultValue("false") boolean coverOutages,
            @Nullable String table,
            @Nullable Duration interval) {}

    /** The gate that a cache's loads pass. */
    public enum Gate {
        /** The node's, which protects the database. */
        SHARED,
        /** See {@link dev.seawall.SeawallCache.Builder#ownGate()}. */
        OWN,
        /** See {@link dev.seawall.SeawallCache.Builder#noGate()}. */
        NONE
    }

    /** Whether Seawall serves a cache of the application's own manager. */
    public enum Adopt {
        /** It does, unless that would bypass code of the application's. */
        ON,
        /** The cache is left to Spring. */
        OFF,
        /** It does, even if that bypasses code which may keep tenants apart. */
        FORCE
    }

    /** A format of values. */
    public enum Format {
        /** Compact, and needs no set-up. */
        BINARY,
        /** See {@link dev.seawall.Codec#json(Class)}. */
        JSON
    }

    /** Leaves out the URI, which may hold a password. */
    @Override
    public String toString() {
        return "SeawallProperties[namespace=" + namespace + ", caches=" + caches.keySet() + "]";
    }
}
