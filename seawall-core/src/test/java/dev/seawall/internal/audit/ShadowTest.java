package dev.seawall.internal.audit;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShadowTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old").with(2, "two");

    @Test
    void theLoaderAnswersOnItsCallersThreadAndWhatTheCacheGotWrongIsCountedAndEvicted() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(id -> {
            threads.add(Thread.currentThread());
            return table.load(id);
        });
        cache.get(1L);
        node.setCacheMode("rows", Mode.SHADOW);
        table.put(1, "new");
        assertThat(cache.stats().consistency()).isNaN();

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(cache.getAll(List.of(2L, 3L))).containsExactly(entry(2L, "two"));

        assertThat(cache.getAll(List.of(2L, 3L))).containsExactly(entry(2L, "two"));
        assertThat(cache.get(2L)).isEqualTo("two");

        await().until(() -> cache.stats().auditMismatches() == 1);
        assertThat(cache.stats().consistency()).isEqualTo(0.75);
        assertThat(table.loads()).isEqualTo(7);
        assertThat(threads).containsExactly(Thread.currentThread());

        cache.get(1L);
        assertThat(cache.getAsync(1L).join()).isEqualTo("new");
        assertThat(cache.stats().auditMatches()).isEqualTo(4);
    }

    @Test
    void aWriteThatRacesTheComparisonExplainsItEvenIfTheOldValueReturns() {
        SeawallCache<Long, String> cache = rows(fleet.node()).startInShadow().build(table);
        cache.get(1L);

        cache.get(1L, id -> {
            fleet.run(() -> cache.write(id, () -> table.put(id, "new"))).join();
            return table.row(id);
        });
        cache.write(1L, () -> table.put(1, "old"));
        cache.get(1L);

        await().until(() -> cache.stats().auditsUndecided() + cache.stats().auditMismatches() == 1);
        assertThat(cache.stats().auditMismatches()).isZero();
    }

    @Test
    void aLoadWhoseViewIsOlderThanTheEntryProvesNothing() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).startInShadow().build(table);
        cache.get(1L);

        cache.get(1L, id -> {
            node.currentLoad().readsFromSnapshot(ofSeconds(2));
            return "older";
        });

        assertThat(cache.stats().auditsUndecided()).isOne();
    }

    @Test
    void whatATransactionSeesIsNeitherComparedNorStored() {
        OpenTransaction transaction = new OpenTransaction();
        SeawallCache<Long, String> cache = rows(fleet.node(fleet.builder().transactions(transaction)))
                .startInShadow()
                .build(table);
        cache.get(1L);

        transaction.begin();
        assertThat(cache.getAll(List.of(1L, 2L))).hasSize(2);
        transaction.end(false);

        assertThat(cache.stats().auditMatches()).isZero();
        assertThat(fleet.redis().call("EXISTS", keyOf(2))).isEqualTo(0L);
    }

    @Test
    void aFillThatFailsIsLoggedWithoutWhatTheApplicationsExceptionSays() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .ttlPerEntry((id, value) -> Duration.ofSeconds(Long.parseLong(value)))
                .startInShadow()
                .build(id -> "a secret");

        assertThat(cache.get(1L)).isEqualTo("a secret");

        assertThat(log.with("this read would have failed"))
                .singleElement()
                .asString()
                .contains("NumberFormatException");
        assertThat(log.with("a secret")).isEmpty();
    }

    @Test
    void troubleOnTheCachesSideDoesNotReachTheCallerAndTheLoadersDoes() {
        Seawall node = fleet.node();
        SeawallCache<Long, Object> broken = node.cache("broken", Long.class, Object.class)
                .ttlPerEntry((id, value) -> {
                    throw new IllegalStateException("no TTL");
                })
                .startInShadow()
                .build(id -> table);
        SeawallCache<Long, String> filtered = rows(node)
                .keyFilter(KeyFilter.bloom(100, 1e-6, () -> Stream.of(2L)))
                .compareWith((cached, loaded) -> {
                    throw new IllegalStateException(cached);
                })
                .startInShadow()
                .build(table);
        await().until(() -> filtered.stats().keyFilterInUse());

        assertThat(broken.get(1L)).isSameAs(table);
        assertThat(broken.get(1L)).isSameAs(table);
        assertThat(log.with("this read would have failed")).hasSize(1);
        assertThatThrownBy(() -> broken.get(2L, id -> {
                    throw new IllegalStateException("down");
                }))
                .hasMessage("down");

        assertThat(List.of(filtered.get(2L), filtered.get(2L))).containsOnly("two");
        assertThat(log.with("could not be compared")).singleElement().asString().doesNotContain("two");
        assertThat(filtered.get(1L)).isEqualTo("old");
        await().until(() -> filtered.stats().hiddenRows() == 1);

        fleet.redis().kill();
        assertThat(filtered.get(1L)).isEqualTo("old");
    }
}
