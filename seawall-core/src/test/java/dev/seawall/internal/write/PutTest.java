package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.Consistency;
import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Writes that leave a value behind. */
class PutTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Ticker ticker = new Ticker();
    final OpenTransaction transaction = new OpenTransaction();
    Seawall node;
    Seawall otherNode;
    SeawallCache<Long, String> rows;
    SeawallCache<Long, String> elsewhere;

    @BeforeEach
    void start() {
        Seawall.Builder builder = fleet.builder().transactions(transaction);
        Internals.withMarkTerm(builder, ofMillis(800));
        node = fleet.node(ticker.drive(builder));
        otherNode = fleet.node();
        rows = rows(node).build();
        elsewhere = rows(otherNode).build();
    }

    void put(String value) {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L).put(rows, 1L, value);
        }
    }

    @Test
    void eachOfManyPutsInARowIsStored() {
        for (int i = 0; i < 50; i++) {
            put("value " + i);
            assertThat(rows.getIfPresent(1L)).isEqualTo("value " + i);
        }
        rows.clear();
        put(null);

        assertThat(rows.lookupIfPresent(1L)).isEqualTo(new Answer<String>(null, Answer.Origin.CURRENT));
        assertThat(rows.lookupIfPresent(2L)).isNull();
    }

    @Test
    void aValueIsHiddenUntilItsWriteEndsHoweverLongThatTakes() {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L).put(rows, 1L, "new");
            letRedisClockRun(ofSeconds(1));
            assertThat(elsewhere.getIfPresent(1L)).isNull();
        }
        await().until(() -> "new".equals(elsewhere.getIfPresent(1L)));
    }

    @Test
    void aWriteThatCameAndWentTurnsThePutIntoAnEviction() {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L);
            elsewhere.invalidate(1L);
            ticker.advanceToHeartbeat(ofMillis(400), node); // A renewal must not win the reservation back.
            write.put(rows, 1L, "older");
        }
        assertThat(rows.lookupIfPresent(1L)).isNull();
    }

    @Test
    void soDoesAWriteThatWasOpenFirstAndEndsLast() {
        try (WriteScope other = otherNode.beginWrite()) {
            other.reserve(elsewhere, 1L).put(elsewhere, 1L, "theirs");
            put("ours");
            assertThat(rows.lookupIfPresent(1L)).isNull();
        }
        assertThat(rows.lookupIfPresent(1L)).isNull();
    }

    @Test
    void soDoesAClear() {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L);
            elsewhere.clear();
            write.put(rows, 1L, "older");
        }
        assertThat(elsewhere.lookupIfPresent(1L)).isNull();
    }

    @Test
    void soDoesTheLossOfTheMark() {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L).put(rows, 1L, "unproven");
            fleet.redis().call("DEL", keyOf(1));
        }
        assertThat(rows.lookupIfPresent(1L)).isNull();
    }

    @Test
    void aKeyThatBecomesKnownLateIsStoredUnlessItWasWrittenSinceTheScopeBegan() {
        assertThat(rows.getIfPresent(3L)).isNull();
        letRedisClockRun(ofMillis(100));
        try (WriteScope write = node.beginWrite()) {
            elsewhere.invalidate(1L);
            write.put(rows, 1L, "older").put(rows, 2L, "new");
        }
        assertThat(rows.lookupIfPresent(1L)).isNull();
        assertThat(rows.getIfPresent(2L)).isEqualTo("new");
    }

    @Test
    void aValueFromASnapshotThatMissedAWriteIsNotStored() {
        assertThat(rows.getIfPresent(3L)).isNull();
        letRedisClockRun(ofMillis(300));
        elsewhere.invalidate(1L);
        transaction.begin();
        transaction.viewAge = ofMillis(250);
        put("older");
        transaction.end(true);

        assertThat(rows.lookupIfPresent(1L)).isNull();
    }

    @Test
    void aTransactionStoresItsLastValueAndOnlyIfAllOfItCommits() {
        transaction.begin();
        put("first");
        put("last");
        transaction.end(true);
        assertThat(rows.getIfPresent(1L)).isEqualTo("last");

        transaction.begin();
        put("taken back");
        rows.invalidate(1L);
        transaction.end(true);
        assertThat(rows.lookupIfPresent(1L)).isNull();

        transaction.begin();
        put("rolled back");
        transaction.end(false);
        assertThat(rows.lookupIfPresent(1L)).isNull();

        transaction.begin();
        put("after the savepoint");
        assertThat(rows.get(2L, id -> "after the savepoint")).isNotNull();
        transaction.partlyRolledBack = true;
        transaction.end(true);
        assertThat(rows.lookupIfPresent(1L)).isNull();
        assertThat(rows.lookupIfPresent(2L)).isNull();
    }

    @Test
    void aFullRedisTakesTheEvictionAndNotTheValue() {
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L).put(rows, 1L, "new");
            fleet.redis().call("CONFIG", "SET", "maxmemory", "1");
        }
        fleet.redis().call("CONFIG", "SET", "maxmemory", "0");

        assertThat(node.stats().undeliveredInvalidations()).isZero();
        assertThat(rows.lookupIfPresent(1L)).isNull();
    }

    @Test
    void anAsynchronousScopeWaitsForNothingAndEndsOnAnyThread() {
        FaultProxy link = fleet.link();
        Seawall slow = fleet.node(Seawall.builder().redis(link.uri()).redisTimeout(ofSeconds(20)));
        SeawallCache<Long, String> cache = rows(slow).build();
        put("old");

        link.holdReplies();
        WriteScope write = slow.beginAsyncWrite().add(cache, 1L);
        CompletableFuture<Void> marked = write.marked();
        await().until(() -> elsewhere.getIfPresent(1L) == null);
        assertThat(marked).isNotDone();

        link.restore();
        marked.join();
        fleet.run(() -> write.closeAsync().join()).join();
        assertThat(slow.stats().openWrites()).isZero();
    }

    @Test
    void cachesOfOneNameKeepTheirOwnValuesAndShareTheirWrites() {
        SeawallCache<Long, Integer> lengths =
                node.cache("rows", Long.class, Integer.class).build();
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L).put(rows, 1L, "four").put(lengths, 1L, 4);
        }
        assertThat(rows.getIfPresent(1L)).isEqualTo("four");
        assertThat(lengths.getIfPresent(1L)).isEqualTo(4);

        // With no Redis, no push can do the evicting.
        fleet.redis().kill();
        assertThat(lengths.get(2L, id -> 1)).isEqualTo(1);
        rows.invalidate(2L);
        assertThat(lengths.get(2L, id -> 2)).isEqualTo(2);
        rows.clear();
        assertThat(lengths.get(2L, id -> 3)).isEqualTo(3);
    }

    @Test
    void cachesOfOneNameMustAgreeOnKeysAndConsistency() {
        assertThatThrownBy(() -> node.cache("rows", String.class, Integer.class).build())
                .hasMessageContaining("same key type");
        assertThatThrownBy(() -> node.cache("rows", Long.class, Integer.class)
                        .consistency(Consistency.STRONG)
                        .build())
                .hasMessageContaining("differ in consistency");
    }

    @Test
    void aLoadThatDeclinesIsForItsOwnCallerAndFreesTheLease() {
        Hold hold = new Hold();
        CompletableFuture<String> first = fleet.call(() -> rows.get(1L, id -> {
            hold.stopHere();
            node.currentLoad().doNotCache();
            return "private";
        }));
        hold.awaitReached();
        CompletableFuture<String> second = rows.getAsync(1L, id -> CompletableFuture.completedFuture("its own"));
        hold.release();

        assertThat(first.join()).isEqualTo("private");
        assertThat(second.join()).isEqualTo("its own");
        await().until(() -> node.stats().heldLeases() == 0);
        assertThat(fleet.redis().call("EXISTS", keyOf(1))).isEqualTo(0L);
    }
}
