package dev.seawall.spring;

import static dev.seawall.spring.Callers.call;
import static dev.seawall.spring.Callers.crowd;
import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.Callers.run;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** What plain annotations gain, on two nodes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ContractTest {
    final RedisServer redis = RedisServer.start();
    final Node first = Node.lean(redis.uri(), List.of(Rows.class));
    final Node second = Node.lean(redis.uri(), List.of(Rows.class));
    final Rows here = first.bean(Rows.class);
    final Rows there = second.bean(Rows.class);
    UUID id;

    @BeforeEach
    void newKey() {
        id = UUID.randomUUID();
    }

    @AfterEach
    void nothingIsLeft() {
        first.awaitIdle();
        second.awaitIdle();
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        redis.close();
    }

    @Test
    void theTestsRunOnTheIntendedLineOfBoot() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot.version"));
    }

    @Test
    void fortyCallersOnTwoNodesLoadAColdKeyOnce() {
        AtomicInteger loads = new AtomicInteger();
        Hold hold = new Hold();
        List<CompletableFuture<String>> calls = crowd(
                40,
                caller -> (caller % 2 == 0 ? here : there)
                        .read(id, () -> hold.stopWith("load " + loads.incrementAndGet())));
        hold.awaitReached();
        hold.release();

        assertThat(calls).map(CompletableFuture::join).containsOnly("load 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"evict", "allEntries", "put", "bare evict", "bare put"})
    void anOvertakenLoadIsNotKept(String write) {
        Hold hold = new Hold();
        CompletableFuture<String> slow = call(() -> here.read(id, () -> hold.stopWith("old")));
        hold.awaitReached();
        switch (write) {
            case "evict" -> there.change(id, () -> {});
            case "allEntries" -> there.changeAll(() -> {});
            case "put" -> there.save(id, () -> "new");
            case "bare evict" -> second.cache("rows").evict(id);
            default -> second.cache("rows").put(id, "new");
        }
        hold.release();

        assertThat(slow.join()).isEqualTo("old");
        assertThat(there.read(id, () -> "new")).isEqualTo("new");
    }

    @Test
    void theLeaseIsFreeAsSoonAsTheMethodThrows() {
        IllegalStateException failure = new IllegalStateException();
        assertThatThrownBy(() -> here.read(id, () -> {
                    throw failure;
                }))
                .isSameAs(failure);

        first.awaitSent("rows");
        assertThat(redis.call("EXISTS", "app:rows:" + id)).isEqualTo(0L);
    }

    @Test
    void aVetoedValueFreesTheLeaseAndReachesNoOtherCaller() {
        assertThat(here.readUnlessPrivate(id, () -> "private")).isEqualTo("private");
        first.awaitSent("rows");
        assertThat(redis.call("EXISTS", "app:rows:" + id)).isEqualTo(0L);

        Hold hold = new Hold();
        List<CompletableFuture<String>> calls =
                crowd(8, caller -> here.readUnlessPrivate(id, () -> hold.stopWith("private " + caller)));
        hold.awaitReached();
        hold.release();
        assertThat(calls).map(CompletableFuture::join).doesNotHaveDuplicates();
    }

    @Test
    void nothingIsStoredWhileAnEvictingMethodRuns() {
        here.read(id, () -> "old");
        Hold hold = new Hold();
        CompletableFuture<Void> write = run(() -> here.change(id, () -> hold.stopWith(true)));
        hold.awaitReached();

        assertThat(there.read(id, () -> "read meanwhile")).isEqualTo("read meanwhile");
        assertThat(first.cache("rows").get(id)).isNull();
        hold.release();
        write.join();
    }

    @Test
    void aMethodThatThrowsMayHaveCommittedAndStillEvicts() {
        here.read(id, () -> "old");
        assertThatThrownBy(() -> here.change(id, () -> {
                    throw new IllegalStateException("after the commit");
                }))
                .hasMessage("after the commit");

        assertThat(here.read(id, () -> "new")).isEqualTo("new");
    }

    @Test
    void aPutReachesAMethodThatAnotherNodeHasNeverCalled() {
        here.save(id, () -> "saved");
        first.awaitSent("rows");

        assertThat(there.read(id, Callers::notCalled)).isEqualTo("saved");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPutThatAnotherWriteOverlappedEvictsInstead(boolean keyIsInTheResult) {
        here.read(UUID.randomUUID(), () -> "so that the cache is older than the put");
        letRedisClockRun(ofMillis(100));
        Hold hold = new Hold();
        Supplier<String> body = () -> hold.stopWith(id + ":older");
        CompletableFuture<String> slow = call(() -> keyIsInTheResult ? here.insert(body) : here.save(id, body));
        hold.awaitReached();
        there.save(id, () -> id + ":newer");
        hold.release();
        slow.join();

        assertThat(here.read(id, () -> "loaded")).isEqualTo("loaded");
    }

    @Test
    void aBarePutDuringAnotherWriteEvicts() {
        Hold hold = new Hold();
        CompletableFuture<Void> write = run(() -> there.change(id, () -> hold.stopWith(true)));
        hold.awaitReached();
        first.cache("rows").put(id, "older");

        assertThat(first.cache("rows").get(id)).isNull();
        hold.release();
        write.join();
    }

    @Test
    void oneOfManyCallersOfPutIfAbsentWins() {
        List<CompletableFuture<Cache.ValueWrapper>> calls = crowd(
                10, caller -> (caller % 2 == 0 ? first : second).cache("rows").putIfAbsent(id, "of " + caller));

        assertThat(calls).map(CompletableFuture::join).containsOnlyOnce((Cache.ValueWrapper) null);
    }

    @Test
    void evictingAllEntriesDoesNotWalkTheKeys() {
        IntStream.range(0, 200).forEach(row -> here.read(id + "/" + row, () -> "old"));
        redis.call("CONFIG", "RESETSTAT");
        here.changeAll(() -> {});

        assertThat(String.valueOf(redis.call("INFO", "commandstats")))
                .doesNotContain("cmdstat_keys", "cmdstat_scan", "cmdstat_del", "cmdstat_unlink");
        assertThat(here.read(id + "/7", () -> "new")).isEqualTo("new");
    }

    @Test
    void aCacheThatIsFirstUsedLateIsListedAndCounted() {
        Cache late = first.cache("late");
        late.get(id, () -> "value");
        late.get(id, Callers::notCalled);

        assertThat(first.bean(CacheManager.class).getCacheNames()).contains("rows", "late");
        assertThat(first.stats("late").loads()).isEqualTo(1);
        assertThat(first.stats("late").hitRate()).isEqualTo(0.5);
    }
}
