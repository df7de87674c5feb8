package dev.seawall.internal.read;

import static dev.seawall.Answer.Origin.CURRENT;
import static dev.seawall.Answer.Origin.STALE;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cache with {@code serveStaleFor}, and 500 keys in memory. */
class StaleInOutageTest {
    private static final List<Long> IDS = LongStream.range(0, 500).boxed().toList();

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();
    private final Table table = new Table();
    private FaultProxy link;
    private Seawall node;
    private SeawallCache<Long, String> rows;

    @BeforeEach
    void warm() {
        link = fleet.link();
        node = fleet.node(ticker.drive(
                Seawall.builder().redis(link.uri()).redisTimeout(ofMinutes(1)).maxConcurrentLoads(1)));
        rows = rows(node).serveStaleFor(ofMinutes(1)).build(table);
        IDS.forEach(id -> table.put(id, "old"));
        rows.getAll(IDS);
        fleet.awaitFills();
        IDS.forEach(id -> table.put(id, "new"));
    }

    @AfterEach
    void reconnect() {
        ticker.resume();
        link.restore();
    }

    @Test
    void aFrozenRedisIsNotWaitedFor() {
        link.cut();
        ticker.advance(ofSeconds(2));

        assertThat(rows.lookup(1L)).isEqualTo(new Answer<>("old", STALE));
        assertThat(rows.getAsync(2L).join()).isEqualTo("old");
        assertThat(rows.getAll(IDS).values()).hasSize(500).containsOnly("old");
        assertThat(node.stats().usingRedis()).isTrue();
        assertThat(table.loads()).isEqualTo(500);
    }

    @Test
    void keysAreReloadedAtAPaceAndTheOthersAnswerAtOnce() {
        cutOff();
        ticker.stop();

        for (int step = 0; step < 10; step++) {
            IDS.forEach(rows::get);
            ticker.advance(ofMillis(100));
        }

        assertThat(table.loads() - 500).isBetween(10, 120);
        assertThat(rows.stats().staleAnswers()).isGreaterThan(4000);
        assertThat(log.with("coverOutages or a cache's serveStaleFor")).hasSize(1);
    }

    @Test
    void nothingIsReloadedWhileTheGateIsFull() {
        cutOff();
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> miss = fleet.call(() -> rows.get(404_000L));
        hold.awaitReached();

        assertThat(rows.getAll(IDS).values()).containsOnly("old");

        hold.release();
        miss.join();
        await().until(() -> rows.lookup(1L).equals(new Answer<>("new", CURRENT)));
    }

    @Test
    void neitherAnOwnWriteNorTheAgeLimitNorALoaderIsPassedOver() {
        SeawallCache<Long, String> outer =
                node.cache("outer", Long.class, String.class).build(rows::get);
        cutOff();
        ticker.stop();
        rows.getAll(IDS.subList(100, 500));

        rows.invalidate(1L);
        assertThat(rows.lookup(1L)).isEqualTo(new Answer<>("new", CURRENT));
        assertThat(outer.lookup(2L)).isEqualTo(new Answer<>("new", CURRENT));
        ticker.advance(ofMinutes(1));
        assertThat(rows.getAll(IDS).values()).containsOnly("new");
    }

    @Test
    void aTaggedEntryThatWasReadOnlyOnceIsALastKnownValue() {
        SeawallCache<Long, String> tagged = node.cache("tagged", Long.class, String.class)
                .tags(id -> List.of("of:" + id))
                .serveStaleFor(ofMinutes(1))
                .refuseLoadsInOutage()
                .build(table);
        tagged.get(1L);
        fleet.awaitFills();
        ticker.advanceToHeartbeat(ofMillis(300), node);
        ticker.advanceToHeartbeat(ofMillis(300), node);
        cutOff();

        assertThat(tagged.lookup(1L).origin()).isEqualTo(STALE);
    }

    private void cutOff() {
        link.refuse();
        awaitOutage(node);
        ticker.advance(ofSeconds(2));
    }
}
