package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms of a write. */
class WriteTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @Test
    void aWriteReturnsItsResultAndPassesOnItsCheckedException() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        IOException failure = new IOException("after the commit");
        cache.get(1L);

        assertThat(cache.write(2L, () -> 7)).isEqualTo(7);
        assertThatThrownBy(() -> cache.write(1L, () -> {
                    table.put(1, "new");
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(cache.get(1L)).isEqualTo("new");
        SeawallCache<Long, String> elsewhere = rows(fleet.node()).build();
        await("the end of the mark").until(() -> "new".equals(elsewhere.getIfPresent(1L)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteThatReturnsAStageEndsWhenThatCompletes(boolean async) {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).maxStaleness(ofMinutes(5)).build(table);
        CompletableFuture<String> commit = new CompletableFuture<>();
        CountDownLatch started = new CountDownLatch(1);
        Supplier<CompletableFuture<String>> save = () -> {
            started.countDown();
            return commit;
        };

        CompletableFuture<String> written = async ? cache.writeAsync(1L, save) : cache.write(1L, save::get);
        await().until(() -> started.getCount() == 0);
        assertThat(cache.get(1L)).isEqualTo("old");
        assertThat(node.stats().openWrites()).isOne();
        table.put(1, "new");
        commit.complete("saved");

        assertThat(written.join()).isEqualTo("saved");
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aStageOutlivesTheScopeThatItBeganIn() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).maxStaleness(ofMinutes(5)).build(table);
        CompletableFuture<Void> commit = new CompletableFuture<>();
        CompletableFuture<Void> written;
        try (WriteScope unused = node.beginWrite()) {
            written = cache.write(1L, () -> commit);
        }

        assertThat(cache.get(1L)).isEqualTo("old");
        table.put(1, "new");
        commit.complete(null);
        written.join();

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aFailedStageEndsTheWriteToo() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        IOException failure = new IOException("no");

        assertThatThrownBy(() -> cache.write(1L, () -> failedFuture(failure)).join())
                .hasCause(failure);
        assertThatThrownBy(() -> cache.writeAsync(1L, () -> null).join()).hasMessageContaining("returned null");
    }

    @Test
    void aScopeCoversSeveralCachesAndKeysThatBecomeKnownOnTheWay() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        SeawallCache<String, String> byName =
                node.cache("byName", String.class, String.class).build(name -> table.load(1L));
        cache.getAll(List.of(1L, 2L));
        byName.get("first");

        try (WriteScope write = node.beginWrite()) {
            write.add(cache, 1L).clear(byName);
            table.put(1, "new");
            table.put(2, "generated");
            write.add(cache, 2L);
        }

        assertThat(cache.getAll(List.of(1L, 2L))).containsExactly(entry(1L, "new"), entry(2L, "generated"));
        assertThat(byName.get("first")).isEqualTo("new");
    }

    @Test
    void anInvalidationInsideAWriteEndsWithIt() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).maxStaleness(ofMinutes(5)).build(table);

        cache.write(2L, () -> {
            cache.invalidate(1L);
            assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
            table.put(1, "new");
        });

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aScopeRefusesForeignCachesAndUseAfterClose() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> own = rows(node).build();
        SeawallCache<Long, String> foreign = rows(fleet.node()).build();
        WriteScope write = node.beginWrite();

        assertThatThrownBy(() -> write.add(foreign, 1L)).hasMessageContaining("another Seawall instance");
        write.close();
        write.close();
        assertThatThrownBy(() -> write.add(own, 1L)).hasMessageContaining("closed");
    }

    @Test
    void anInterruptedThreadStillEndsItsWrite() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        cache.get(1L);

        cache.write(1L, () -> {
            table.put(1, "new");
            Thread.currentThread().interrupt();
        });

        assertThat(Thread.interrupted()).isTrue();
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aScopeThatOutlivesTheOneThatItJoinedStillInvalidates() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).maxStaleness(ofMinutes(5)).build(table);
        WriteScope first = node.beginWrite();
        WriteScope second = node.beginWrite().add(cache, 1L);

        first.close();
        assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
        table.put(1, "new");
        second.close();

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aLargeWriteGoesToRedisAWindowAtATime() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> cache = rows(fleet.node(
                        Seawall.builder().redis(link.uri()).redisTimeout(ofSeconds(30))))
                .build(table);
        cache.get(1L);

        link.holdReplies();
        CompletableFuture<Void> write = fleet.run(
                () -> cache.invalidateAll(LongStream.range(0, 5000).boxed().toList()));
        await().until(() -> (Long) fleet.redis().call("DBSIZE") >= 1000);
        await().during(ofMillis(200)).until(() -> (Long) fleet.redis().call("DBSIZE") < 1010);
        link.restore();

        write.join();
        assertThat(fleet.redis().call("EXISTS", keyOf(4999))).isEqualTo(1L);
    }
}
