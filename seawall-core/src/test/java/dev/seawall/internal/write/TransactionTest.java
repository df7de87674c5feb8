package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.Transaction;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hook for ambient transactions. */
class TransactionTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final ThreadLocal<Tx> current = new ThreadLocal<>();

    /** A transaction over {@code table}, with changes that only it sees until it commits. */
    private final class Tx implements Transaction {
        final Map<Long, String> uncommitted = new HashMap<>();
        final List<Completion> callbacks = new ArrayList<>();
        final boolean readOnly;
        Duration viewAge = Duration.ZERO;

        Tx(boolean readOnly) {
            this.readOnly = readOnly;
            current.set(this);
        }

        void end(boolean commit) {
            current.remove();
            if (commit) {
                uncommitted.forEach(table::put);
            }
            callbacks.forEach(callback -> callback.completed(commit));
        }

        @Override
        public boolean isReadOnly() {
            return readOnly;
        }

        @Override
        public Duration viewAge() {
            return viewAge;
        }

        @Override
        public void afterCompletion(Completion callback) {
            callbacks.add(callback);
        }
    }

    @AfterEach
    void leaveTransaction() {
        current.remove();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionSeesItsOwnChangeAndNobodyElseDoesBeforeTheCommit(boolean commit) {
        SeawallCache<Long, String> cache = cache(fleet.builder());
        SeawallCache<Long, String> other = cache(fleet.builder());
        cache.get(1L);

        Tx tx = new Tx(false);
        tx.uncommitted.put(1L, "new");
        cache.invalidate(1L);
        assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(cache.getAll(List.of(1L))).containsEntry(1L, "new");
        assertThat(fleet.call(() -> other.get(1L)).join()).isEqualTo("old");
        tx.end(commit);

        String outcome = commit ? "new" : "old";
        assertThat(cache.get(1L)).isEqualTo(outcome);
        await().until(() -> other.get(1L).equals(outcome));
    }

    @Test
    void aClearWaitsForTheCommit() {
        SeawallCache<Long, String> cache = cache(fleet.builder());

        Tx tx = new Tx(false);
        tx.uncommitted.put(1L, "new");
        cache.clear();
        assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
        assertThat(cache.get(1L)).isEqualTo("new");
        tx.end(true);

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoadOfAnUnannouncedChangeIsStoredOnlyAfterACommit(boolean commit) {
        SeawallCache<Long, String> cache = cache(fleet.builder());

        Tx tx = new Tx(false);
        tx.uncommitted.put(1L, "new");
        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(fleet.call(() -> cache.getIfPresent(1L)).join()).isNull();
        tx.end(commit);

        assertThat(cache.getIfPresent(1L)).isEqualTo(commit ? "new" : null);
    }

    @Test
    void itIsNotStoredIfAWriteIntervened() {
        SeawallCache<Long, String> cache = cache(fleet.builder());

        Tx tx = new Tx(false);
        assertThat(cache.get(1L)).isEqualTo("old");
        fleet.run(() -> cache.write(1L, () -> table.put(1, "new"))).join();
        tx.end(true);

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void nobodyWaitsForALoadInAReadWriteTransaction() {
        SeawallCache<Long, String> cache = cache(fleet.builder());
        Hold load = table.holdNextLoad();
        CompletableFuture<Void> transaction = fleet.run(() -> {
            Tx tx = new Tx(false);
            cache.get(1L);
            tx.end(false);
        });
        load.awaitReached();

        assertThat(cache.getAsync(1L)).succeedsWithin(ofSeconds(10)).isEqualTo("old");

        load.release();
        transaction.join();
    }

    @Test
    void aCallerThatHoldsAConnectionLoadsForItselfRatherThanWaitLong() {
        SeawallCache<Long, String> cache = cache(fleet.builder());
        SeawallCache<Long, String> other = cache(fleet.builder());
        Hold starved = table.holdNextLoad();
        CompletableFuture<String> first = cache.getAsync(1L);
        starved.awaitReached();

        Tx tx = new Tx(true);
        assertThat(cache.get(1L)).isEqualTo("old");
        assertThat(other.get(1L)).isEqualTo("old");
        tx.end(true);

        assertThat(first).isNotDone();
        starved.release();
    }

    @Test
    void aReadOnlyTransactionFillsUnlessItsSnapshotIsOlderThanTheLastWrite() {
        SeawallCache<Long, String> cache = cache(fleet.builder());
        cache.invalidate(2L);

        Tx tx = new Tx(true);
        cache.get(1L);
        tx.viewAge = ofSeconds(4);
        cache.get(2L);
        tx.end(true);

        assertThat(cache.getIfPresent(1L)).isEqualTo("old");
        await().untilAsserted(() -> assertThat(cache.stats().refusedFills()).isOne());
    }

    @Test
    void aCallerThatHoldsAConnectionIsNotShedByLoadsThatWaitForIt() {
        Seawall node = fleet.node(fleet.builder().transactions(current::get));
        CompletableFuture<String> connectionReturned = new CompletableFuture<>();
        SeawallCache<Long, String> cache = rows(node).build(table);
        List<CompletableFuture<String>> starved = LongStream.range(100, 150)
                .mapToObj(id -> cache.getAsync(id, same -> connectionReturned))
                .toList();
        await().until(() -> node.stats().queuedLoads() == 18);

        Tx tx = new Tx(true);
        assertThat(cache.get(1L)).isEqualTo("old");
        tx.end(true);

        connectionReturned.complete("row");
        assertThat(starved).map(CompletableFuture::join).containsOnly("row");
    }

    @Test
    void aFailedLoadLeavesNoKeyBehind() {
        SeawallCache<Long, String> cache = cache(fleet.builder());

        Tx tx = new Tx(false);
        assertThatThrownBy(() -> cache.get(1L, id -> Optional.<String>empty().orElseThrow()))
                .hasMessage("No value present");
        tx.end(false);

        await().atMost(Duration.ofSeconds(3)).until(() -> fleet.redis().callForBytes("GET", keyOf(1)) == null);
    }

    private SeawallCache<Long, String> cache(Seawall.Builder node) {
        return rows(fleet.node(node.transactions(current::get)))
                .maxStaleness(ofMinutes(5))
                .build(id -> current.get() != null && current.get().uncommitted.containsKey(id)
                        ? current.get().uncommitted.get(id)
                        : table.load(id));
    }
}
