package dev.seawall.internal.tracking;

import static dev.seawall.internal.tracking.FakeSql.BY_ID;
import static dev.seawall.internal.tracking.FakeSql.awaitCached;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.support.Deployment;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Members;
import dev.seawall.support.MemoryOutbox;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nothing is stored under a watch until every writer heeds it. */
class WatchesTest {
    private static final String HASH = "seawall::generations";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Table table = new Table().with(1, "old");

    private FakeSql node(Seawall.Builder builder) {
        FakeSql sql = new FakeSql(fleet.node(builder), table);
        FakeSql.ageReports(fleet);
        return sql;
    }

    private FakeSql node() {
        return node(fleet.builder());
    }

    private static void assertStoresNothing(SeawallCache<Long, String> cache, long id) {
        await().during(ofMillis(600)).atMost(ofSeconds(2)).until(() -> {
            cache.get(id);
            return cache.lookupIfPresent(id) == null;
        });
    }

    @Test
    void aTransactionThatWroteBeforeTheWatchNamesItAtItsCommit() {
        FakeSql writer = node();
        SeawallCache<Long, String> rows = node().rows();
        SqlTracking.Write write = writer.beginUpdate(1);
        fleet.run(() -> awaitCached(rows, 1)).join();

        write.beforeCommit(null);
        table.put(1, "new");

        // Its writer may die now.
        assertThat(fleet.call(() -> rows.lookupLatest(1L)).join()).isNull();
        write.end(true);
    }

    @Test
    void aCommitThatBeganBeforeTheWatchHoldsUpItsFirstFill() {
        FakeSql writer = node();
        SeawallCache<Long, String> rows = node().rows();
        SqlTracking.Write write = writer.beginUpdate(1);
        write.beforeCommit(null);

        assertStoresNothing(rows, 1);
        assertThat(writer.hook.knownWatches()).containsOnly(BY_ID);
        table.put(1, "new");
        write.end(true);

        awaitCached(rows, 1);
        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aWriterThatIsCutOffEndsTheEntriesOfWatchesThatItMissed() {
        FaultProxy link = fleet.link();
        FakeSql writer = node(Seawall.builder().redis(link.uri()));
        SeawallCache<Long, String> rows =
                node(Internals.withMarkTerm(fleet.builder(), ofMillis(1500))).rows();
        link.refuse();
        awaitCached(rows, 1);

        writer.update(1, "new");
        assertThat(writer.hook.knownWatches()).isEmpty();
        link.restore();

        await().atMost(ofSeconds(5)).until(() -> rows.get(1L).equals("new"));
    }

    @Test
    void theOutboxGetsTheTagsBeforeTheCommitAndABroadOneFromAWriterThatIsCutOff() {
        List<String> calls = new CopyOnWriteArrayList<>();
        MemoryOutbox memory = new MemoryOutbox();
        Outbox outbox = (Outbox) Proxy.newProxyInstance(
                Outbox.class.getClassLoader(), new Class<?>[] {Outbox.class}, (proxy, method, arguments) -> {
                    if (arguments != null && arguments[0] instanceof List<?> rows) {
                        rows.forEach(row -> calls.add(method.getName() + " " + ((Invalidation) row).name()));
                    }
                    return method.invoke(memory, arguments);
                });
        FaultProxy link = fleet.link();
        FakeSql writer = node(Seawall.builder().redis(link.uri()).outbox(outbox));
        awaitCached(writer.rows(), 1);
        writer.update(1, "new");
        assertThat(calls).containsExactly("announce t/id=1");

        link.refuse();

        await().until(() -> {
            writer.update(1, "newer");
            return calls.contains("announce " + Registry.RECENT);
        });
        link.restore();
        Fleet.awaitRedis(writer.node);
    }

    @Test
    void aCommitThatOutlastsTheWaitForItNamesTheWatchAfterwards() {
        FaultProxy link = fleet.link();
        FakeSql writer = node(Seawall.builder().redis(link.uri()));
        SeawallCache<Long, String> rows =
                node(Internals.withMarkTerm(fleet.builder(), ofMillis(1500))).rows();
        SqlTracking.Write write = writer.beginUpdate(1);
        write.beforeCommit(null);
        link.refuse();
        awaitCached(rows, 1);
        link.restore();
        await().until(() -> !writer.hook.knownWatches().isEmpty());

        table.put(1, "new");
        write.end(true);

        assertThat(rows.lookupLatest(1L)).isNull();
    }

    @Test
    void aLostRegistryOrWatchEndsItsEntries() {
        FakeSql sql = node();
        SeawallCache<Long, String> rows = sql.rows();
        List<List<String>> losses = List.of(List.of("DEL", HASH), List.of("HDEL", HASH, "s", "s:" + BY_ID));
        for (List<String> loss : losses) {
            awaitCached(rows, 1);
            fleet.redis().call(loss.toArray(String[]::new));
            await().until(() -> sql.hook.knownWatches().isEmpty());

            sql.update(1, loss.get(0));

            await().atMost(ofSeconds(1)).until(() -> rows.get(1L).equals(loss.get(0)));
        }
    }

    @Test
    void aWatchIsRenewedBeforeItsEntriesOutliveItAndRemovedOnceItHasExpired() {
        FakeSql sql = node();
        fleet.redis().call("HSET", HASH, "s", "5", "s:expired", "5:5");
        awaitCached(sql.rows(), 1);
        String before = (String) fleet.redis().call("HGET", HASH, "s:" + BY_ID);

        awaitCached(sql.cache("daily").ttl(ofDays(1)).build(sql::select), 1);

        String[] after = ((String) fleet.redis().call("HGET", HASH, "s:" + BY_ID)).split(":", 2);
        assertThat(before).startsWith(after[0]);
        assertThat(Long.parseLong(after[1])).isGreaterThan(System.currentTimeMillis() + 86_400_000);
        assertThat(sql.hook.knownWatches()).containsOnly(BY_ID);
    }

    @Test
    void nothingIsStoredWhileANodeDoesNotReportItsSql() {
        SeawallCache<Long, String> rows = node().rows();
        awaitCached(rows, 1);

        Seawall silent = fleet.node();
        table.put(1, "new");

        await().until(() -> rows.get(1L).equals("new"));
        assertStoresNothing(rows, 1);
        silent.cache("own", Long.class, String.class).trackSql().build(table).get(1L);
        assertThat(logs.with("does not report its SQL")).hasSize(1);
        assertThat(logs.with("no data source of this node is tracked")).hasSize(1);
        new FakeSql(silent, table);
        awaitCached(rows, 1);
    }

    @Test
    void aMemberOfTheOldReleaseEndsEveryEntryAtOnce() {
        SeawallCache<Long, String> rows = node().rows();
        awaitCached(rows, 1);

        new Members(fleet.redis()).beat("0123456789abcdef", "");

        await().atMost(ofMillis(1800)).until(() -> rows.lookupLatest(1L) == null);
        assertThat(logs.with("Upgrade it")).hasSize(1);
    }

    @Test
    void captureReadsTheWatchesAndDeliversTags() {
        SeawallCache<Long, String> rows = node().rows();
        awaitCached(rows, 1);
        FakeSql capture = node();

        assertThat(capture.hook.readWatches().join()).containsOnly(BY_ID);
        capture.node.deliver(List.of(Invalidation.ofTag("t/id=1"))).join();

        assertThat(rows.lookupLatest(1L)).isNull();
    }

    @Test
    void itWorksInAClusterAndOnALocalNode() {
        FakeSql local = new FakeSql(fleet.node(Seawall.builder().local()), table);
        List<FakeSql> cluster = Deployment.CLUSTER.nodes(fleet, 2).stream()
                .map(node -> new FakeSql(node, table))
                .toList();
        SeawallCache<Long, String> ofLocal = local.rows();
        SeawallCache<Long, String> ofCluster = cluster.get(0).rows();
        awaitCached(ofLocal, 1);
        awaitCached(ofCluster, 1);

        local.update(1, "new");
        cluster.get(1).update(1, "new");

        assertThat(ofLocal.get(1L)).isEqualTo("new");
        assertThat(ofCluster.lookupLatest(1L)).isNull();
    }
}
