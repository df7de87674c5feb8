package dev.seawall.drills;

import dev.seawall.KeyFilter;
import dev.seawall.LoadContext;
import dev.seawall.OverloadedException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.jdbc.JdbcTransactions;
import dev.seawall.sql.TrackedDataSource;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Seawall, with its default consistency. */
final class SeawallNode implements Node {
    private final Seawall seawall;
    private final SeawallCache<Long, Long> versions;
    private final Table table;
    private final boolean filtered;
    private final @Nullable JdbcTransactions transactions;

    SeawallNode(Wiring wiring) {
        Settings settings = wiring.settings();
        filtered = settings.feature() == Feature.KEY_FILTER;

        Seawall.Builder node = Seawall.builder()
                .redis(wiring.redis().uri())
                .clientResources(wiring.resources())
                .namespace(wiring.namespace())
                .redisTimeout(Settings.REDIS_TIMEOUT)
                .maxConcurrentLoads(Database.CONNECTIONS / Settings.NODES);
        if (settings.hasRateLimit()) {
            node.maxFleetLoadsPerSecond(settings.queriesPerSecond());
        }
        boolean coverOutages = settings.feature() == Feature.COVER_OUTAGES;
        transactions = coverOutages || settings.feature() == Feature.OUTBOX
                ? wiring.table().database().transactions()
                : null;
        if (transactions != null) {
            node.transactions(transactions).outbox(wiring.table().database().newOutbox(coverOutages));
        }
        seawall = node.build();
        boolean tracked = settings.feature() == Feature.TRACK_SQL;
        table = tracked ? wiring.table().through(pool -> TrackedDataSource.wrap(pool, seawall)) : wiring.table();

        SeawallCache.Builder<Long, Long> cache = seawall.cache("versions", Long.class, Long.class)
                .ttl(settings.ttl())
                .ttlJitter(Settings.TTL_JITTER)
                .bulkLoader(table::readAll);
        if (tracked) {
            cache.trackSql();
        }
        if (filtered) {
            cache.keyFilter(KeyFilter.bloom(settings.rows(), 0.01, table::ids));
        }
        if (settings.feature() == Feature.REFRESH_AHEAD) {
            cache.refreshAhead();
        }
        if (settings.hasRateLimit()) {
            cache.fallback(id -> REFUSED);
        }
        versions = settings.hasReplica()
                ? cache.replicaLag(Settings.ASSUMED_LAG).build(this::loadFromReplicaIfSafe)
                : cache.build(table::readPrimary);
    }

    private @Nullable Long loadFromReplicaIfSafe(long id) {
        LoadContext load = seawall.currentLoad();
        if (!load.recentlyWritten()) {
            return table.readReplica(id);
        }
        load.readsFromPrimary();
        return table.readPrimary(id);
    }

    @Override
    public void warmUp(List<Long> ids) {
        versions.warmUp(ids.stream());
    }

    @Override
    public @Nullable Long read(long id) {
        try {
            return versions.get(id);
        } catch (OverloadedException shed) {
            return REFUSED;
        }
    }

    @Override
    public void write(long id, Runnable change) {
        if (transactions == null) {
            versions.write(id, change::run);
            return;
        }
        try {
            transactions.run(connection -> versions.write(id, change::run));
        } catch (SQLException e) {
            throw new DemoException("The database failed on a transaction", e);
        }
    }

    @Override
    public Table table() {
        return table;
    }

    @Override
    public Shop shop() {
        return new SeawallShop(seawall);
    }

    @Override
    public boolean isSettled() {
        var stats = seawall.stats();
        return stats.usingRedis()
                && stats.liveNodes() == Settings.NODES
                && stats.undeliveredInvalidations() == 0
                && (!filtered || versions.stats().keyFilterInUse());
    }

    @Override
    public void close() {
        seawall.close();
    }
}
