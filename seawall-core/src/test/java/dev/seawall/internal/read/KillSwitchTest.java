package dev.seawall.internal.read;

import static dev.seawall.Mode.BYPASS;
import static dev.seawall.Mode.NORMAL;
import static dev.seawall.Mode.SHADOW;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.FaultProxy;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KillSwitchTest {
    private static final String HASH = "seawall::generations";
    private static final String MEMBERS = "seawall::members";

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old").with(2, "two");

    @Test
    void bypassSendsEveryKindOfReadToTheLoaderAndWritesStillInvalidate() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        SeawallCache<Long, String> other =
                node.cache("other", Long.class, String.class).build(id -> "other");
        cache.getAll(List.of(1L, 2L));

        fleet.node().setCacheMode("rows", BYPASS);
        awaitMode(BYPASS, cache);
        table.put(1, "new");
        long gets = fleet.info("cmdstat_get");
        for (Style style : Style.values()) {
            assertThat(style.get(cache, 1L)).isEqualTo("new");
            assertThat(style.getAll(cache, List.of(1L, 2L, 3L))).containsExactly(entry(1L, "new"), entry(2L, "two"));
            assertThat(style.getIfPresent(cache, 1L)).isNull();
        }
        assertThat(cache.getAll(List.of(1L, 2L), ids -> Map.of(1L, "of " + ids.size())))
                .containsExactly(entry(1L, "of 2"));
        assertThat(cache.warmUp(Stream.of(4L))).isZero();

        assertThat(table.loads()).isEqualTo(2 + 8);
        assertThat(fleet.info("cmdstat_get")).isEqualTo(gets);
        assertThat(cache.stats().misses()).isEqualTo(2 + 12);
        assertThat(other.stats().mode()).isEqualTo(NORMAL);
        assertThat(log.with("is in mode")).containsExactly("WARN Cache 'rows' is in mode BYPASS");

        assertThat(entryOf(2)).contains("tw");
        cache.write(2L, () -> {});
        assertThat(entryOf(2)).doesNotContain("tw");
    }

    @Test
    void aNodeFollowsWithinWAlsoWithoutPushes() {
        fleet.redis().call("ACL", "SETUSER", "default", "-client");
        SeawallCache<Long, String> cache =
                rows(fleet.node()).maxStaleness(ofMillis(200)).build(table);
        String member = fieldsOf(MEMBERS).stream()
                .filter(field -> field.startsWith("n:"))
                .findAny()
                .orElseThrow();
        Seawall operator = fleet.node();
        assertThat(fleet.info("tracking_clients")).isZero();

        for (Mode mode : List.of(BYPASS, NORMAL, SHADOW)) {
            operator.setFleetMode(mode);
            // W is four heartbeats. Counting those keeps a busy machine out of the test.
            Set<Object> beats = new HashSet<>();
            await().until(() -> beats.add(fleet.redis().call("HGET", MEMBERS, member)) && beats.size() == 5);
            assertThat(cache.stats().mode()).isEqualTo(mode);
        }
    }

    @Test
    void whatAReadFromBeforeTheSwitchKeepsAnswersNobody() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache =
                rows(node).serveStaleFor(ofMinutes(1)).build(table);
        Hold overtaken = table.holdNextLoad();
        CompletableFuture<String> first = fleet.call(() -> cache.get(1L));
        overtaken.awaitReached();
        cache.invalidate(1L);
        CompletableFuture<String> queued = cache.getAsync(1L);

        node.setCacheMode("rows", BYPASS);
        overtaken.release();
        CompletableFuture.allOf(first, queued).join();
        table.put(1, "new");

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThatThrownBy(() -> cache.get(1L, id -> {
                    throw new IllegalStateException("down");
                }))
                .hasMessage("down");
    }

    @Test
    void leavingAModeServesNothingThatWasCachedBefore() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        List<Consumer<Mode>> switches = List.of(node::setFleetMode, mode -> node.setCacheMode("rows", mode));
        for (Consumer<Mode> killSwitch : switches) {
            for (Mode mode : List.of(BYPASS, SHADOW)) {
                String next = cache.get(1L) + "+";
                killSwitch.accept(mode);
                table.put(1, next);
                killSwitch.accept(NORMAL);

                assertThat(cache.get(1L)).isEqualTo(next);
            }
        }
        int loads = table.loads();
        switches.forEach(killSwitch -> killSwitch.accept(NORMAL));
        cache.get(1L);
        assertThat(table.loads())
                .as("loads after a change that changes nothing")
                .isEqualTo(loads);
    }

    @Test
    void theStricterModeHoldsAndALaterNodeFollowsItFromItsFirstRead() {
        Seawall first = fleet.node();
        rows(first).build(table).get(1L);
        first.setCacheMode("rows", BYPASS);
        first.setFleetMode(SHADOW);
        first.close();
        table.put(1, "new");
        FaultProxy slow = fleet.link();
        slow.delay(ofMillis(10));

        Seawall later = fleet.node(slow);
        SeawallCache<Long, String> cache = rows(later).build(table);

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(cache.stats().mode()).isEqualTo(BYPASS);
        assertThat(later.cache("fresh", Long.class, String.class)
                        .build()
                        .stats()
                        .mode())
                .isEqualTo(SHADOW);
        assertThat(later.stats().fleetMode()).isEqualTo(SHADOW);
        assertThat(later.fleetMode()).isEqualTo(SHADOW);
    }

    @Test
    void namesOutliveTheirNodesAndAnUnknownOneIsRefused() {
        String odd = "m: \"'{é}%s";
        Seawall gone = fleet.node();
        gone.cache(odd, Long.class, String.class)
                .tags(id -> List.of("tag"))
                .replicaLag(ofSeconds(9))
                .build(table)
                .get(1L);
        gone.close();
        fieldsOf(HASH).stream()
                .filter(field -> field.startsWith("w:"))
                .forEach(window -> fleet.redis().call("HDEL", HASH, window));
        fleet.redis().call("HSET", HASH, "m:garbage", "?");
        Seawall operator = fleet.node();

        operator.setCacheMode(odd, BYPASS);

        assertThat(operator.cacheModes()).containsExactly(entry(odd, BYPASS));
        assertThatThrownBy(() -> operator.setCacheMode("rowz", BYPASS))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("'rowz'", odd);
        assertThatThrownBy(() -> operator.setCacheMode("", BYPASS)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> operator.setFleetMode(null)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aCacheIsKnownToItsOwnNodeAsSoonAsItIsBuilt() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(Seawall.builder().redis(link.uri()).redisTimeout(ofMinutes(1)));
        // A name reaches Redis with the second round trip after the build.
        link.delay(ofMillis(30));

        rows(node).build(table);
        node.setCacheMode("rows", BYPASS);
        node.cache("other", Long.class, String.class).build(table);

        assertThat(node.cacheModes()).containsExactly(entry("other", NORMAL), entry("rows", BYPASS));
    }

    @Test
    void aNodeKeepsModesThroughAnOutageAndRestoresEvenThoseOfCachesThatItLacks() {
        Seawall keeper = fleet.node();
        SeawallCache<Long, String> cache = rows(keeper).refuseLoadsInOutage().build(table);
        Seawall gone = fleet.node();
        gone.cache("other", Long.class, String.class).build(table).get(1L);
        gone.setCacheMode("other", SHADOW);
        gone.setCacheMode("rows", BYPASS);
        gone.close();
        awaitMode(BYPASS, cache);

        fleet.redis().kill();
        awaitOutage(keeper);
        assertThat(cache.get(2L)).isEqualTo("two");
        assertThatThrownBy(() -> keeper.setFleetMode(BYPASS)).isInstanceOf(RedisUnavailableException.class);
        assertThatThrownBy(keeper::cacheModes).isInstanceOf(RedisUnavailableException.class);
        fleet.redis().restart();

        await().until(() -> fieldsOf(HASH).containsAll(List.of("m:rows", "m:other")));
        assertThat(fleet.node().cacheModes()).containsExactly(entry("other", SHADOW), entry("rows", BYPASS));
        assertThat(log.with("'rows' is in mode")).hasSize(1);
    }

    @Test
    void aReadThatBringsTheNewsOfASwitchIsAnsweredByNeitherRedisNorTheFilter() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall node =
                fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).redisTimeout(ofMinutes(1))));
        SeawallCache<Long, String> plain = rows(node).build(table);
        SeawallCache<Long, String> filtered = node.cache("filtered", Long.class, String.class)
                .keyFilter(KeyFilter.bloom(100, 1e-6, () -> Stream.of(2L)))
                .build(table);
        await().until(() -> filtered.stats().keyFilterInUse());
        plain.getAll(List.of(1L, 2L));
        table.put(1, "new");

        link.cut();
        fleet.node().setFleetMode(BYPASS);
        ticker.advance(ofSeconds(2));
        List<CompletableFuture<String>> reads =
                List.of(plain.getAsync(1L), plain.getIfPresentAsync(2L), filtered.getAsync(1L));
        assertThat(plain.stats().mode()).isEqualTo(NORMAL);
        link.restore();

        assertThat(reads).map(CompletableFuture::join).containsExactly("new", null, "new");
    }

    @Test
    void aChangeThatItsOwnNodeCannotFollowIsNotReportedAsDone() {
        Seawall node = fleet.node();
        fleet.redis().call("ACL", "SETUSER", "default", "-hgetall");

        assertThatThrownBy(() -> node.setFleetMode(BYPASS)).isInstanceOf(RedisUnavailableException.class);
    }

    @Test
    void aRestoreThatArrivesAfterALaterChangeDoesNotUndoIt() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(TwoNodes.patient(Seawall.builder().redis(link.uri())));
        SeawallCache<Long, String> cache = rows(node).build(table);
        node.setFleetMode(BYPASS);
        String later = (System.currentTimeMillis() + 1000) + ":normal";
        link.delay(ofMillis(100));

        // The node reads the hash without its mode, and the change lands while that answer travels.
        fleet.redis().call("HDEL", HASH, "m:");
        long trackedUntilThatRead = fleet.info("tracking_total_keys");
        await().until(() -> fleet.info("tracking_total_keys") > trackedUntilThatRead
                || fieldsOf(HASH).contains("m:"));
        fleet.redis().call("HSET", HASH, "m:", later);

        awaitMode(NORMAL, cache);
        assertThat(fleet.redis().call("HGET", HASH, "m:")).isEqualTo(later);
    }

    @Test
    void anOldSnapshotBringsBackNeitherItsModeNorItsEntries() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);
        byte[] beforeBypass = fleet.redis().callForBytes("DUMP", HASH);
        node.setCacheMode("rows", BYPASS);
        byte[] inBypass = fleet.redis().callForBytes("DUMP", HASH);
        table.put(1, "new");
        node.setCacheMode("rows", NORMAL);
        Object latest = fleet.redis().call("HGET", HASH, "m:rows");
        link.delay(ofMillis(15));

        for (byte[] snapshot : List.of(beforeBypass, inBypass)) {
            fleet.redis().call(bytes("RESTORE"), bytes(HASH), bytes("0"), snapshot, bytes("REPLACE"));
            do {
                assertThat(cache.getIfPresent(1L)).isNull();
            } while (!latest.equals(fleet.redis().call("HGET", HASH, "m:rows")));
            assertThat(cache.getIfPresent(1L)).isNull();
            assertThat(cache.getIfPresent(1L)).isNull();
        }

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(log.with("is in mode")).hasSize(2);
    }

    @Test
    void aChangeOutranksOneFromAClockThatWasAheadAndAnUnknownModeIsBypass() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);

        fleet.redis().call("HSET", HASH, "m:", "999999999999990:future");
        awaitMode(BYPASS, cache);
        node.setFleetMode(NORMAL);

        assertThat(cache.stats().mode()).isEqualTo(NORMAL);
    }

    @Test
    void bypassedLoadsPassTheGateAndFallBack() {
        Seawall node = fleet.node(fleet.builder().maxLoadsPerSecond(0.01));
        node.setFleetMode(BYPASS);
        SeawallCache<Long, String> cache = rows(node).fallback(id -> "fallback").build(table);

        assertThat(cache.get(1L)).isEqualTo("old");
        assertThat(cache.lookup(1L)).isEqualTo(new Answer<>("fallback", Answer.Origin.FALLBACK));
        assertThat(cache.stats().shedLoads()).isOne();
    }

    @Test
    void aCacheStartsInShadowOnItsOwnNodeUntilItsModeIsSet() {
        SeawallCache<Long, String> live = rows(fleet.node()).build(table);
        SeawallCache<Long, String> trial = rows(fleet.node()).startInShadow().build(table);
        Seawall operator = fleet.node();
        trial.get(1L);
        table.put(1, "new");

        assertThat(trial.stats().mode()).isEqualTo(SHADOW);
        assertThat(live.stats().mode()).isEqualTo(NORMAL);
        assertThat(operator.cacheModes()).containsExactly(entry("rows", SHADOW));

        operator.setCacheMode("rows", NORMAL);
        awaitMode(NORMAL, trial);

        assertThat(trial.get(1L)).isEqualTo("new");
        assertThat(rows(operator).startInShadow().build(table).stats().mode()).isEqualTo(NORMAL);
    }

    private static void awaitMode(Mode mode, SeawallCache<?, ?> cache) {
        await().until(() -> cache.stats().mode() == mode);
    }

    private String entryOf(long id) {
        return new String(fleet.redis().callForBytes("GET", keyOf(id)), UTF_8);
    }

    private List<String> fieldsOf(String hash) {
        return ((List<?>) fleet.redis().call("HKEYS", hash))
                .stream().map(String::valueOf).toList();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
