package dev.seawall.internal.tracking;

import static java.time.Duration.ofMillis;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.support.Fleet;
import dev.seawall.support.Members;
import dev.seawall.support.Table;
import java.util.ArrayList;
import java.util.List;

/** One node's tracked access to a table {@code t}, whose rows are read by {@code id}. */
final class FakeSql implements SqlTracking.TagScheme {
    static final String BY_ID = "t/id=*";

    final Seawall node;
    final SqlTracking hook;
    private final Table table;

    FakeSql(Seawall node, Table table) {
        this.node = node;
        this.table = table;
        hook = node.trackSql(this);
    }

    /** Dates the first report back, which spares a test the wait that follows a new members hash. */
    static void ageReports(Fleet fleet) {
        fleet.redis().call("HSET", Members.KEY, "s", "1 1 0 ");
    }

    /** Reads a key until it is answered without a load, and from Redis. */
    static void awaitCached(SeawallCache<Long, String> cache, long id) {
        await().until(() -> {
            cache.get(id);
            return cache.lookupLatest(id) != null;
        });
    }

    @Override
    public boolean isWatch(String tag) {
        return !tag.contains("=") || tag.endsWith("=*");
    }

    @Override
    public String tableOf(String tag) {
        return tag.split("/", 2)[0];
    }

    SeawallCache.Builder<Long, String> cache(String name) {
        return node.cache(name, Long.class, String.class).trackSql().maxStaleness(ofMillis(200));
    }

    SeawallCache<Long, String> rows() {
        return cache("rows").build(this::select);
    }

    String select(long id) throws Exception {
        hook.currentLoad().dependOn(List.of(BY_ID, "t/id=" + id));
        return table.load(id);
    }

    SqlTracking.Write beginUpdate(long id) {
        return hook.beginWrite(watches -> {
            List<String> tags = new ArrayList<>();
            if (watches.contains(BY_ID)) {
                tags.add("t/id=" + id);
            }
            if (watches.contains("t")) {
                tags.add("t");
            }
            return tags;
        });
    }

    void update(long id, String value) {
        SqlTracking.Write write = beginUpdate(id);
        write.beforeCommit(null);
        table.put(id, value);
        write.end(true);
    }
}
