package dev.seawall.internal.recovery;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Members;
import dev.seawall.support.Servers;
import dev.seawall.support.StubOutbox;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which caches an incident clears. To Redis and the other nodes, a node whose link is refused for good has died. */
class EvidenceTest {
    private static final List<String> CACHES = List.of("written", "quiet", "tagged");

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Table table = new Table().with(1, "old");
    final List<FaultProxy> links = new ArrayList<>();
    RedisServer redis;

    /** A node with its link, and one entry in Redis for each of its caches. It keeps no local copy. */
    final class Peer {
        final FaultProxy link = fleet.own(FaultProxy.to(redis()));
        final Seawall node;
        final List<SeawallCache<Long, String>> caches;

        Peer() {
            this(Seawall.builder());
        }

        Peer(Seawall.Builder builder) {
            this(builder, ofMillis(300));
        }

        Peer(Seawall.Builder builder, Duration replayWait) {
            links.add(link);
            node = fleet.node(builder.redis(link.uri()).replayWait(replayWait));
            caches = CACHES.stream().map(this::build).toList();
        }

        private SeawallCache<Long, String> build(String name) {
            SeawallCache.Builder<Long, String> cache =
                    node.cache(name, Long.class, String.class).maxLocalBytes(0).maxStaleness(ofMillis(200));
            return (name.equals("tagged") ? cache.tags(id -> Set.of("shop")) : cache).build(table);
        }

        SeawallCache<Long, String> written() {
            return caches.get(0);
        }

        Peer warm() {
            caches.forEach(cache -> cache.get(1L));
            fleet.awaitFills();
            return this;
        }

        List<String> warmCaches() {
            awaitRedis(node);
            return CACHES.stream()
                    .filter(name -> caches.get(CACHES.indexOf(name)).getIfPresent(1L) != null)
                    .toList();
        }

        Peer thatHasWritten() {
            written().invalidate(2L);
            return this;
        }

        void cut() {
            link.refuse();
            awaitOutage(node);
        }
    }

    /** So that no node takes its time to close. */
    @AfterEach
    void restoreLinks() {
        assertThat(logs.at("ERROR")).isEmpty();
        links.forEach(FaultProxy::restore);
    }

    @Test
    void theOnlyNodeIsKilledAndRestartedAndFindsItsCachesWarm() {
        new Peer().warm().cut();
        Members members = new Members(redis());
        redis().call("HSET", Members.KEY, "beat", String.valueOf(lastBeat() - 1100));

        assertThat(new Peer().warmCaches()).isEqualTo(CACHES);
        assertThat(logs.with("cleared")).noneMatch(line -> line.startsWith("WARN"));
        assertThat(logs.with("are suspect"))
                .singleElement()
                .matches(line -> members.names().stream().anyMatch(line::contains))
                .asString()
                .contains("no node reached Redis", "did not replay");
    }

    @Test
    void aRollingRestartOfWritersClearsNothingAndCastsNoSuspicion() {
        Members members = new Members(redis());
        Peer running = new Peer().thatHasWritten().warm();
        for (int restart = 0; restart < 3; restart++) {
            Peer next = new Peer().thatHasWritten();
            running.thatHasWritten().node.close();
            running = next;
        }
        running.node.close();
        members.names().forEach(name -> members.age(name, ofSeconds(6)));
        redis().call("HSET", Members.KEY, "beat", String.valueOf(lastBeat() - 6000));

        Peer last = new Peer();
        awaitHeartbeat(last.node);

        assertThat(last.warmCaches()).isEqualTo(CACHES);
        assertThat(logs.at("WARN")).noneMatch(line -> line.contains("Evidence"));
    }

    @Test
    void aWriterThatDiesInAnOutageCostsTheCachesInUseForWritesAndNoOthers() {
        Peer writer = new Peer().thatHasWritten();
        Peer survivor = new Peer().warm();

        dieInOutage(writer, survivor, () -> writer.written().write(1L, () -> table.put(1, "new")));

        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
        assertThat(survivor.written().get(1L)).isEqualTo("new");
        assertThat(logs.with("are cleared"))
                .singleElement()
                .asString()
                .contains("'written'. Evidence", "did not replay");
    }

    @Test
    void aWriteOfATagCountsForEveryCacheWithTags() {
        Peer writer = new Peer();
        writer.node.invalidateTag("another shop");
        Peer survivor = new Peer().warm();
        SeawallCache<Long, String> taggedByLoader = survivor.build("tagged by its loader");
        taggedByLoader.get(1L, id -> {
            survivor.node.currentLoad().addTags(Set.of("shop"));
            return "old";
        });
        await().until(() -> taggedByLoader.getIfPresent(1L) != null);

        dieInOutage(writer, survivor, () -> writer.node.invalidateTag("shop"));

        assertThat(survivor.warmCaches()).containsExactly("written", "quiet");
        assertThat(taggedByLoader.getIfPresent(1L)).isNull();
    }

    @Test
    void theFirstWriteOfACacheThatIsLostInAnOutageIsMendedByAReload() {
        Peer writer = new Peer();
        Peer survivor = new Peer().warm();

        dieInOutage(writer, survivor, () -> writer.written().write(1L, () -> table.put(1, "new")));

        assertThat(survivor.warmCaches()).isEqualTo(CACHES);
        await().until(() -> survivor.written().get(1L).equals("new"));
    }

    @Test
    void theRecordOfAWriteOutlivesItsWriterAndItsHash() {
        new Peer().thatHasWritten().node.close();
        Peer survivor = new Peer();
        awaitHeartbeat(survivor.node);
        redis().call("DEL", Members.KEY);
        await().until(() -> !recordFields().isEmpty());

        dieInOutage(new Peer().warm(), survivor, () -> {});

        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
    }

    @Test
    void aWriteIsOnRecordForADay() {
        Ticker ticker = new Ticker();
        Peer survivor = new Peer(ticker.drive(Seawall.builder())).thatHasWritten();
        String field = recordFields().get(0);
        String until = String.valueOf(redis().call("HGET", Members.KEY, field)).replace(" written", "");
        long left = Long.parseLong(until) - lastBeat();
        assertThat(Duration.ofMillis(left)).isBetween(Duration.ofHours(24), Duration.ofHours(26));

        redis().call("HSET", Members.KEY, field, (lastBeat() - 1) + " written");
        ticker.advanceToHeartbeat(Duration.ofHours(26), survivor.node);
        dieInOutage(new Peer().warm(), survivor, () -> {});

        assertThat(survivor.warmCaches()).isEqualTo(CACHES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stall", "failover"})
    void aNodeThatWasKilledTwoSecondsBeforeIsNotWaitedFor(String incident) {
        Peer dead = new Peer().thatHasWritten();
        Members members = new Members(redis());
        String name = members.names().get(0);
        Peer survivor = new Peer().warm();
        dead.cut();
        members.age(name, ofSeconds(2));

        if (incident.equals("stall")) {
            redis().freeze();
            pace(ofMillis(1500));
            redis().resume();
        } else {
            failOver(survivor);
        }

        assertThat(survivor.warmCaches()).isEqualTo(CACHES);
        members.age(name, ofSeconds(3));
        await().until(() -> !logs.with(name + " sent no heartbeat for 5 s").isEmpty());
    }

    /** The replica shows the node as silent, and lacks the time in which it came back and wrote. */
    @Test
    void aReplicaThatLagsCannotShowThatANodeWasGone() {
        // Redis gives its uptime in seconds, and a server that is younger than the last heartbeat has restarted.
        await().until(() ->
                !String.valueOf(redis().call("INFO", "server")).matches("(?s).*uptime_in_seconds:[01]\\s.*"));
        Peer dead = new Peer().thatHasWritten();
        Members members = new Members(redis());
        String name = members.names().get(0);
        Peer survivor = new Peer().warm();
        dead.cut();
        survivor.cut();
        String lagging =
                members.names().stream().filter(not(name::equals)).findFirst().orElseThrow();
        members.beat(name, "");
        members.age(name, ofSeconds(2));
        members.age(lagging, ofMillis(250));
        redis().call("HSET", Members.KEY, "server", "the-old-primary");

        survivor.link.restore();

        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
    }

    /** The heartbeats read the whole hash once a second. */
    @Test
    void theMembersHashHasFewFieldsHoweverManyCachesAreWritten() {
        Peer writer = new Peer().thatHasWritten();
        LongStream.range(0, 300)
                .forEach(tenant -> writer.node
                        .cache("tenant " + tenant, Long.class, String.class)
                        .build()
                        .invalidate(1L));
        Peer survivor = new Peer().warm();

        assertThat((List<?>) redis().call("HKEYS", Members.KEY)).hasSizeLessThan(100);

        dieInOutage(writer, survivor, () -> {});
        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
        assertThat(logs.with("are cleared")).singleElement().asString().contains("'tenant 0'", "and 281 more");
    }

    @Test
    void aSilentNodeCountsAgainAsItsSilenceDoublesSinceItMayHaveWrittenOn() {
        Seawall survivor = new Peer().node;
        Members members = new Members(redis());
        members.addDeadNode(logs, 1);

        for (int seconds : List.of(10, 20, 10, 20)) {
            members.age("dead.n", ofSeconds(seconds));
            awaitHeartbeat(survivor);
        }

        assertThat(logs.with("are suspect"))
                .map(line -> line.replaceAll(".* for (\\d+) s.*", "$1"))
                .containsExactly("5", "30", "60");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNodeThatSignedOffOrHasAnOutboxCastsNoSuspicion(boolean hasOutbox) {
        Peer gone = hasOutbox ? new Peer(Seawall.builder().outbox(new RelayingOutbox(new ArrayList<>()))) : new Peer();
        Members members = new Members(redis());
        String name = members.names().get(0);
        Peer survivor = new Peer();
        if (hasOutbox) {
            gone.cut();
        } else {
            gone.node.close();
        }

        members.age(name, ofSeconds(6));
        awaitHeartbeat(survivor.node);
        awaitHeartbeat(survivor.node);

        assertThat(logs.with("are suspect")).isEmpty();
    }

    @Test
    void withTheOutboxNothingIsClearedAndNoReadComesBeforeTheRelay() {
        List<Invalidation> rows = new CopyOnWriteArrayList<>();
        RelayingOutbox outbox = new RelayingOutbox(rows);
        Peer writer = new Peer(Seawall.builder().outbox(new RelayingOutbox(rows))).thatHasWritten();
        Peer survivor = new Peer(Seawall.builder().outbox(outbox)).warm();

        dieInOutage(writer, survivor, () -> writer.written().write(1L, () -> table.put(1, "new")));

        await().until(outbox.asked::isDone);
        assertThat(survivor.written().get(1L)).isEqualTo("new");
        outbox.mayRelay.complete(null);
        assertThat(survivor.warmCaches()).contains("quiet", "tagged");
        assertThat(logs.at("WARN")).noneMatch(line -> line.contains("Evidence"));
    }

    @Test
    void anOutboxCannotBringBackWhatAFailoverLost() {
        Peer writer = new Peer(Seawall.builder().outbox(new RelayingOutbox(new ArrayList<>()))).thatHasWritten();
        Peer survivor = new Peer(Seawall.builder().outbox(new RelayingOutbox(new ArrayList<>()))).warm();
        writer.cut();

        failOver(survivor);

        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
    }

    @Test
    void aNodeWhoseReplayIsSlowIsWaitedForWhileItSendsHeartbeats() {
        Peer survivor =
                new Peer(Seawall.builder(), ofMillis(600)).thatHasWritten().warm();
        Members members = new Members(redis());
        members.beat("slow.n", "");
        survivor.cut();
        survivor.link.restore();
        await().until(() -> "slow.n".equals(redis().call("HGET", Members.KEY, "awaited")));

        long since = Long.parseLong(String.valueOf(redis().call("HGET", Members.KEY, "since")));
        await().until(() -> {
            members.beat("slow.n", "");
            return lastBeat() > since + 700;
        });
        members.beat("slow.n", String.valueOf(redis().call("HGET", Members.KEY, "round")));

        assertThat(survivor.warmCaches()).isEqualTo(CACHES);
    }

    /** The writes of keys that have left for the target stay queued. */
    @Test
    void aMigrationWhoseTargetIsAwayDoesNotKeepItsSourceFromRecovering() {
        RedisCluster cluster = fleet.own(RedisCluster.start(2, 0, "--cluster-require-full-coverage", "no"));
        RedisServer source = cluster.ownerOf(cluster.slotOf("seawall::generations"));
        RedisServer target = cluster.primaries().stream()
                .filter(not(source::equals))
                .findFirst()
                .orElseThrow();
        List<Long> ids = LongStream.range(0, 100)
                .filter(id -> cluster.ownerOf(cluster.slotOf(keyOf(id))).equals(source))
                .limit(2)
                .boxed()
                .toList();
        FaultNetwork network = fleet.own(new FaultNetwork());
        Seawall node = fleet.node(Servers.through(network, fleet).redis(cluster.uri()));
        SeawallCache<Long, String> cache = rows(node).maxLocalBytes(0).build(id -> "row");
        awaitRedis(node);
        cache.get(ids.get(0));
        fleet.awaitFills();
        cluster.beginMigration(cluster.slotOf(keyOf(ids.get(1))), target);
        network.refuse();
        awaitOutage(node);
        cache.invalidate(ids.get(1));

        network.proxy(source.port()).restore();

        await().until(() -> cache.getIfPresent(ids.get(0)) != null);
        assertThat(node.stats().undeliveredInvalidations()).isOne();
        network.restore();
        awaitRedis(node);
    }

    @Test
    void aRestartThatLostNoHeartbeatClearsNothing() {
        redis = fleet.own(RedisServer.start("--appendonly", "yes", "--appendfsync", "always"));
        Peer writer = new Peer(Seawall.builder(), ofSeconds(15)).thatHasWritten();
        Peer reader = new Peer(Seawall.builder(), ofSeconds(15)).warm();

        redis.kill();
        awaitOutage(writer.node, reader.node);
        writer.node.invalidateTag("shop");
        redis.restart();

        assertThat(reader.warmCaches()).containsExactly("written", "quiet");
        assertThat(logs.at("WARN")).noneMatch(line -> line.contains("Evidence"));
    }

    @Test
    void aSnapshotWithEveryHeartbeatMayStillLackTheWriteOfAVisitor() {
        Peer survivor = new Peer().thatHasWritten().warm();
        survivor.cut();
        redis().call("SAVE");
        Peer visitor = new Peer();
        visitor.written().write(1L, () -> table.put(1, "new"));
        visitor.node.close();

        redis().kill();
        redis().restart();
        survivor.link.restore();

        assertThat(survivor.warmCaches()).containsExactly("quiet", "tagged");
        assertThat(logs.with("from a snapshot")).isNotEmpty();
    }

    @Test
    void oneNodeWhoseHeartbeatIsMissingClearsEveryCacheHoweverLateItComes() {
        Peer early = new Peer().warm();
        Peer late = new Peer();
        early.cut();
        redis().call("SAVE");
        awaitHeartbeat(late.node);
        late.cut();
        redis().kill();
        redis().restart();
        early.link.restore();
        assertThat(early.warmCaches()).isEqualTo(CACHES);

        late.link.restore();

        assertThat(late.warmCaches()).isEmpty();
        assertThat(logs.with("lacks a heartbeat")).singleElement().asString().contains("Every cache is cleared");
    }

    @Test
    void aLostHashOfGenerationsIsLoggedAsAClear() {
        Peer peer = new Peer().warm();

        redis().call("DEL", "seawall::generations");

        await().until(() -> peer.warmCaches().isEmpty());
        assertThat(logs.with("Redis has lost seawall::generations")).hasSize(1);
    }

    private RedisServer redis() {
        return redis != null ? redis : fleet.redis();
    }

    /** Returns the fields of the members hash that hold the record of the cache "written". */
    private List<String> recordFields() {
        return ((List<?>) redis().call("HKEYS", Members.KEY))
                .stream()
                        .map(Object::toString)
                        .filter(field -> String.valueOf(redis().call("HGET", Members.KEY, field))
                                .endsWith(" written"))
                        .toList();
    }

    private long lastBeat() {
        return Long.parseLong(String.valueOf(redis().call("HGET", Members.KEY, "beat")));
    }

    private static void dieInOutage(Peer dying, Peer survivor, Runnable lastWrite) {
        Stream.of(dying, survivor).forEach(peer -> peer.link.refuse());
        awaitOutage(dying.node, survivor.node);
        lastWrite.run();
        survivor.link.restore();
    }

    /** To the script, a hash that names another server is one that a promoted replica has. */
    private void failOver(Peer survivor) {
        Object round = redis().call("HGET", Members.KEY, "round");
        redis().call("HSET", Members.KEY, "server", "the-old-primary");
        await().until(() -> !round.equals(redis().call("HGET", Members.KEY, "round")));
        awaitHeartbeat(survivor.node);
    }

    /** Stands for a table that its nodes share. It relays only when it is asked to, and the test lets it. */
    private static final class RelayingOutbox extends StubOutbox {
        final CompletableFuture<Void> asked = new CompletableFuture<>();
        final CompletableFuture<Void> mayRelay = new CompletableFuture<>();

        private final List<Invalidation> rows;
        private volatile Seawall node;

        RelayingOutbox(List<Invalidation> rows) {
            this.rows = rows;
        }

        @Override
        public void start(Seawall started, String namespace) {
            node = started;
        }

        @Override
        public CompletableFuture<Void> catchUp() {
            asked.complete(null);
            return mayRelay.thenCompose(go -> node.deliver(rows));
        }

        @Override
        public Receipt keep(List<Invalidation> invalidations) {
            return (committed, confirmed) -> {
                if (!confirmed) {
                    rows.addAll(invalidations);
                }
                return completedFuture(null);
            };
        }

        @Override
        public long backlog() {
            return rows.size();
        }
    }
}
