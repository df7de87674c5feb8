package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Answer;
import dev.seawall.KeyVersion;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts of values that were read before their write began. */
class KeyVersionTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final OpenTransaction transaction = new OpenTransaction();
    Seawall node;
    Seawall otherNode;
    SeawallCache<Long, String> rows;
    SeawallCache<Long, String> elsewhere;
    boolean inTransaction;

    @BeforeEach
    void start() {
        node = fleet.node(fleet.builder().transactions(transaction));
        otherNode = fleet.node();
        rows = rows(node).build();
        elsewhere = rows(otherNode).build();
    }

    void put(KeyVersion version, String value) {
        if (inTransaction) {
            transaction.begin();
        }
        try (WriteScope write = node.beginWrite()) {
            write.reserve(rows, 1L, version).put(rows, 1L, value);
        }
        transaction.end(true);
    }

    String stored() {
        rows.lookupLatest(1L); // Waits for the end of the put.
        Answer<String> answer = elsewhere.lookupLatest(1L);
        return answer == null ? null : answer.value();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueIsStoredHoweverSoonItsVersionFollowsAWrite(boolean joined) {
        inTransaction = joined;
        for (int i = 0; i < 40; i++) {
            if (i % 2 == 0) {
                rows.invalidate(1L);
            } else {
                rows.clear();
            }
            put(rows.version(1L), "value " + i);
            assertThat(stored()).isEqualTo("value " + i);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyWriteSinceTheVersionTurnsThePutIntoAnEviction(boolean joined) {
        inTransaction = joined;
        List<Runnable> writes = List.of(
                () -> elsewhere.invalidate(1L),
                elsewhere::clear,
                () -> fleet.redis().call("DEL", keyOf(1L)),
                () -> {
                    try (WriteScope write = otherNode.beginWrite()) {
                        write.reserve(elsewhere, 1L).put(elsewhere, 1L, "new");
                    }
                });
        for (Runnable write : writes) {
            rows.invalidate(1L);
            KeyVersion version = rows.version(1L);
            write.run();
            elsewhere.version(1L);
            put(version, "old");
            assertThat(stored()).isNull();
        }
    }

    @Test
    void aVersionFromInsideAnotherWriteStoresNothing() {
        KeyVersion version = elsewhere.write(1L, () -> rows.version(1L));
        put(version, "old");

        assertThat(stored()).isNull();
    }

    @Test
    void equalPutsLeaveTheValueAndAnotherEvictsIt() {
        KeyVersion version = rows.version(1L);
        put(version, "same");
        put(version, "same");
        assertThat(stored()).isEqualTo("same");

        put(version, "other");
        assertThat(stored()).isNull();
        put(version, "same");
        assertThat(stored()).isNull();
    }

    @Test
    void anOvertakenPutStillOvertakesOtherValues() {
        KeyVersion ofWriter = rows.version(1L);
        elsewhere.invalidate(1L);
        KeyVersion ofReader = rows.version(1L);
        put(ofWriter, "new");
        put(ofReader, "old");

        assertThat(stored()).isNull();
    }

    @Test
    void aKeyWhoseMissesAlwaysOverlapIsStoredAgainAfterAWrite() {
        record Load(KeyVersion version, String value) {}
        List<Load> running = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            running.add(new Load(rows.version(1L), "old"));
        }
        elsewhere.invalidate(1L);

        int loads = 0;
        while (!running.isEmpty() && loads++ < 100) {
            if (stored() == null) {
                running.add(new Load(rows.version(1L), "new"));
            }
            Load ended = running.remove(0);
            put(ended.version(), ended.value());
            assertThat(stored()).isNotEqualTo("old");
        }
        assertThat(running).isEmpty();
        assertThat(stored()).isEqualTo("new");
    }

    @Test
    void thePutIsAWriteThatOvertakesALoad() {
        KeyVersion version = rows.version(1L);
        Table table = new Table();
        table.put(1, "old");
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> elsewhere.get(1L, table));
        load.awaitReached();
        put(version, "new");
        load.release();
        slow.join();

        assertThat(stored()).isNotEqualTo("old");
    }

    @Test
    void aValueFromAViewThatIsOlderThanTheLastWriteIsNotStored() {
        elsewhere.invalidate(1L);
        try (WriteScope write = node.beginWrite()) {
            write.readsFromSnapshot(ofSeconds(2))
                    .reserve(rows, 1L, rows.version(1L))
                    .put(rows, 1L, "old");
        }
        assertThat(stored()).isNull();
    }

    @Test
    void theVersionOfAnotherKeyIsRefused() {
        assertThatThrownBy(() -> put(rows.version(2L), "value")).hasMessageContaining("another key");
    }
}
