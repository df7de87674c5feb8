package dev.seawall.upgrade;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Members;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Version 0.1.0 keeps no record of the caches that it writes, and knows nothing of suspect entries. */
class MixedRecoveryTest {
    @RegisterExtension
    final Logs logs = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    FaultProxy oldLink;
    FaultProxy newLink;
    Peer oldNode;
    Seawall newNode;
    Peer.Cache<Long, String> oldCache;
    SeawallCache<Long, String> newCache;

    @BeforeEach
    void startBoth() {
        oldLink = fleet.link();
        newLink = fleet.link();
        oldNode = fleet.own(OldRelease.start(oldLink.uri()));
        await().until(oldNode::usingRedis);
        newNode = fleet.node(Seawall.builder().redis(newLink.uri()).replayWait(ofMillis(300)));
        awaitRedis(newNode);
        oldCache = oldNode.cache("rows", Long.class, String.class).build(table::load);
        newCache = rows(newNode).build(table);
        newCache.get(1L);
        fleet.awaitFills();
    }

    @AfterEach
    void restoreLink() {
        assertThat(logs.at("ERROR")).isEmpty();
        oldLink.restore();
    }

    /** The outage is shorter than W, so a plain read may still take the local copy. */
    private void assertCleared() {
        assertThat(newCache.lookupLatest(1L)).isNull();
    }

    @Test
    void anOldNodeWorksBesideTheMarkOfAClearAndSeesTheClearOnceItsWriterHasDied() {
        FaultProxy link = fleet.link();
        Seawall dying = fleet.node(Internals.withMarkTerm(Seawall.builder().redis(link.uri()), ofMillis(900)));

        try (WriteScope write = dying.beginWrite()) {
            write.clear(rows(dying).build());
            oldNode.cache("late", Long.class, String.class).build(table::load).clear();
            assertThat(oldCache.get(1L)).isEqualTo("old");
            link.refuse();
            table.put(1, "new");

            await().until(() -> oldCache.get(1L).equals("new"));
            assertThat((List<?>) fleet.redis().call("HKEYS", "seawall::generations"))
                    .noneMatch(field -> field.toString().startsWith("p:"));
            link.restore();
            awaitRedis(dying);
        }
    }

    @Test
    void anOldNodeThatVanishesInAnOutageClearsEveryCache() {
        oldLink.refuse();
        newLink.refuse();
        awaitOutage(newNode);
        oldCache.write(1L, () -> table.put(1, "new"));

        newLink.restore();
        awaitRedis(newNode);

        assertThat(logs.with("runs version 0.1.0")).singleElement().asString().contains("Every cache is cleared");
        assertCleared();
    }

    @Test
    void forADayAfterAnOldNodeHasLeftEveryCacheCountsAsWritten() {
        oldNode.close();
        new Members(fleet.redis()).beat("vanishing.n", "");
        newLink.refuse();
        awaitOutage(newNode);

        newLink.restore();
        awaitRedis(newNode);

        assertThat(logs.with("0.1.0 ran in the past day")).hasSize(1);
        assertCleared();
    }

    @Test
    void anOldNodeGetsWhatANewOneHasReloaded() {
        assertThat(oldCache.get(1L)).isEqualTo("old");
        table.put(1, "new");
        new Members(fleet.redis()).addDeadNode(logs, 1);

        await().until(() -> newCache.get(1L).equals("new") && oldCache.get(1L).equals("new"));

        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void anOldNodeReadsAndInvalidatesAnEntryThatHoldsItsTtl() {
        newCache.get(2L, id -> {
            newNode.currentLoad().expireAfter(Duration.ofHours(3));
            return "loaded";
        });
        fleet.awaitFills();

        assertThat(oldCache.getIfPresent(2L)).isEqualTo("loaded");
        oldCache.write(2L, () -> table.put(2, "written"));
        await().until(() -> newCache.get(2L).equals("written"));
    }
}
