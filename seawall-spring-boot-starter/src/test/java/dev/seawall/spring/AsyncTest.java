package dev.seawall.spring;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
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
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Methods that return a future, a Mono or a Flux. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AsyncTest {
    final RedisServer redis = RedisServer.start();
    final FaultProxy link = FaultProxy.to(redis);
    final Node first = Node.lean(link.uri(), List.of(Methods.class), "seawall.redis-timeout=30s");
    final Node second = Node.lean(redis.uri(), List.of(Methods.class));
    final Methods here = first.bean(Methods.class);
    final Methods there = second.bean(Methods.class);
    UUID id;

    @CacheConfig(cacheNames = "rows")
    static class Methods {
        @Cacheable(key = "#id", unless = "#result == 'vetoed'")
        public CompletableFuture<String> future(Object id, Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @Cacheable(key = "#id", unless = "#result == 'vetoed'")
        public Mono<String> mono(Object id, Supplier<Mono<String>> body) {
            return body.get();
        }

        @Cacheable(key = "#id", unless = "#result.contains('vetoed')")
        public Flux<String> flux(Object id, Supplier<Flux<String>> body) {
            return body.get();
        }

        @Cacheable(
                cacheNames = {"near", "far"},
                key = "#id")
        @CacheEvict(key = "#id")
        public Mono<String> combined(Object id, Supplier<Mono<String>> body) {
            return body.get();
        }

        @CacheEvict(key = "#id")
        public CompletableFuture<String> changeLater(Object id, Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @CacheEvict(key = "#id")
        public Mono<String> change(Object id, Mono<String> body) {
            return body;
        }

        @CacheEvict(key = "#id", beforeInvocation = true)
        public Mono<String> changeAtOnce(Object id, Supplier<Mono<String>> body) {
            return body.get();
        }

        @CacheEvict(allEntries = true)
        public Flux<String> changeAll(Flux<String> body) {
            return body;
        }

        @CachePut(key = "#id")
        public CompletableFuture<String> saveLater(Object id, CompletableFuture<String> body) {
            return body;
        }

        @CachePut(key = "#id")
        public Mono<String> save(Object id, Mono<String> body) {
            return body;
        }

        @CachePut(key = "#id")
        public Flux<String> saveAll(Object id, Flux<String> body) {
            return body;
        }
    }

    /** The three kinds of result, each with one value. */
    enum Kind {
        FUTURE,
        MONO,
        FLUX;

        CompletableFuture<String> read(Methods methods, Object id, Supplier<CompletableFuture<String>> body) {
            return switch (this) {
                case FUTURE -> methods.future(id, body);
                case MONO -> methods.mono(id, () -> Mono.fromFuture(body.get())).toFuture();
                case FLUX ->
                    methods.flux(id, () -> Mono.fromFuture(body.get()).flux())
                            .singleOrEmpty()
                            .toFuture();
            };
        }

        String read(Methods methods, Object id, String value) {
            return read(methods, id, () -> completedFuture(value)).join();
        }

        CompletableFuture<String> change(Methods methods, Object id, CompletableFuture<String> body) {
            return switch (this) {
                case FUTURE -> methods.changeLater(id, () -> body);
                case MONO -> methods.change(id, Mono.fromFuture(body)).toFuture();
                case FLUX ->
                    methods.changeAll(Mono.fromFuture(body).flux()).single().toFuture();
            };
        }

        CompletableFuture<String> save(Methods methods, Object id, CompletableFuture<String> body) {
            return switch (this) {
                case FUTURE -> methods.saveLater(id, body);
                case MONO -> methods.save(id, Mono.fromFuture(body)).toFuture();
                case FLUX ->
                    methods.saveAll(id, Mono.fromFuture(body).flux()).single().toFuture();
            };
        }
    }

    @BeforeEach
    void newKey() {
        id = UUID.randomUUID();
    }

    @AfterEach
    void nothingIsLeft() {
        link.restore();
        first.awaitIdle();
        second.awaitIdle();
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        link.close();
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void fortyCallersOnTwoNodesLoadOnce(Kind kind) {
        AtomicInteger loads = new AtomicInteger();
        CompletableFuture<String> row = new CompletableFuture<>();
        List<CompletableFuture<String>> calls = IntStream.range(0, 40)
                .mapToObj(caller -> kind.read(caller % 2 == 0 ? here : there, id, () -> {
                    loads.incrementAndGet();
                    return row;
                }))
                .toList();
        await().until(() -> loads.get() > 0);
        row.complete("value");

        assertThat(calls).map(CompletableFuture::join).containsOnly("value");
        assertThat(loads).hasValue(1);
    }

    @ParameterizedTest
    @EnumSource
    void anEmptyResultIsCachedAndAFailureOrAVetoIsNot(Kind kind) {
        IOException failure = new IOException();
        assertThatThrownBy(
                        () -> kind.read(here, id, () -> failedFuture(failure)).join())
                .cause()
                .isSameAs(failure);
        assertThat(kind.read(here, id, "vetoed")).isEqualTo("vetoed");
        assertThat(kind.read(here, id, (String) null)).isNull();

        assertThat(kind.read(there, id, "later")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aWriteLastsUntilItsResultCompletes(Kind kind) {
        CompletableFuture<String> commit = new CompletableFuture<>();
        CompletableFuture<String> write = kind.change(here, id, commit);
        assertThat(kind.read(here, id, "old")).isEqualTo("old");
        commit.complete("done");

        assertThat(write.join()).isEqualTo("done");
        assertThat(kind.read(here, id, "new")).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aPutIsStoredUnlessAnotherWriteOverlapped(Kind kind) {
        kind.read(here, id, "old");
        Callers.letRedisClockRun(ofMillis(200));
        assertThat(kind.save(here, id, completedFuture("saved")).join()).isEqualTo("saved");
        first.awaitSent("rows");
        assertThat(kind.read(there, id, "loaded")).isEqualTo("saved");

        Callers.letRedisClockRun(ofMillis(100));
        CompletableFuture<String> commit = new CompletableFuture<>();
        CompletableFuture<String> slow = kind.save(here, id, commit);
        second.cache("rows").evict(id);
        commit.complete("older");
        slow.join();
        assertThat(kind.read(here, id, "loaded")).isEqualTo("loaded");
    }

    @ParameterizedTest
    @EnumSource
    @Timeout(20)
    void noCallWaitsForRedis(Kind kind) {
        link.holdReplies();
        List<CompletableFuture<String>> calls = List.of(
                kind.read(here, id, () -> completedFuture("value")),
                kind.save(here, id + "/saved", completedFuture("value")),
                kind.change(here, id + "/changed", completedFuture("value")));

        assertThat(calls).noneMatch(CompletableFuture::isDone);
        link.restore();
        assertThat(calls).map(CompletableFuture::join).containsOnly("value");
    }

    @Test
    void methodsThatBlockBeforeTheyReturnTheirFutureDoNotHoldEachOtherUp() {
        int methods = 12;
        AtomicInteger inside = new AtomicInteger();
        List<CompletableFuture<String>> calls = IntStream.range(0, methods)
                .mapToObj(row -> here.future(id + "/" + row, () -> {
                    inside.incrementAndGet();
                    await().pollInSameThread().until(() -> inside.get() == methods);
                    return completedFuture("value");
                }))
                .toList();

        assertThat(calls).map(CompletableFuture::join).containsOnly("value");
    }

    @Test
    void aFluxKeepsItsOrderAndIsCachedWholeThoughItsSubscriberLeaves() {
        assertThat(here.flux(id, () -> Flux.just("c", "a", "b")).blockFirst()).isEqualTo("c");

        assertThat(there.flux(id, Callers::notCalled).collectList().block()).containsExactly("c", "a", "b");
    }

    @Test
    void nothingHappensWithoutASubscriberAndEachOneReadsAnew() {
        AtomicInteger loads = new AtomicInteger();
        Mono<String> read = here.mono(
                        id,
                        () -> Mono.deferContextual(
                                context -> Mono.just(context.get("user") + " " + loads.incrementAndGet())))
                .contextWrite(Context.of("user", "ann"));
        Mono<String> change = here.change(id, Mono.empty());
        assertThat(loads).hasValue(0);

        assertThat(List.of(read.block(), read.block())).containsOnly("ann 1");
        change.block();
        assertThat(read.block()).isEqualTo("ann 2");
    }

    @Test
    void aWriteThatFailsOrIsCancelledEndsAndEvicts() {
        Kind.MONO.read(here, id, "old");
        assertThatThrownBy(() -> here.change(id, Mono.error(new IllegalStateException("failed")))
                        .block())
                .hasMessage("failed");
        assertThat(Kind.MONO.read(here, id, "new")).isEqualTo("new");

        here.change(id, Mono.never()).subscribe().dispose();
        first.awaitIdle();
        assertThat(Kind.MONO.read(here, id, "newer")).isEqualTo("newer");
    }

    @Test
    void aMonoMayDeferToAnotherWithTheSameKeyOnAnotherThread() {
        Mono<String> inner = Mono.delay(ofMillis(1)).flatMap(later -> here.mono(id, () -> Mono.just("inner")));

        assertThat(here.mono(id, () -> inner).block(ofSeconds(10))).isEqualTo("inner");
    }

    @Test
    void aHitInTheSecondCacheStillEvicts() {
        here.combined(id, () -> Mono.just("value")).block();
        first.cache("near").evict(id);
        Kind.MONO.read(here, id, "old");

        assertThat(here.combined(id, Callers::notCalled).block()).isEqualTo("value");
        assertThat(Kind.MONO.read(here, id, "new")).isEqualTo("new");
    }

    @Test
    void aReactiveTransactionSharesNothingAndItsWriteEndsWithIt() {
        TransactionalOperator transaction = TransactionalOperator.create(new Manager());
        CompletableFuture<String> commit = new CompletableFuture<>();
        CompletableFuture<String> reached = new CompletableFuture<>();
        CompletableFuture<String> work = here.mono(id + "/read", () -> Mono.just("uncommitted"))
                .then(here.save(id, Mono.just("uncommitted")))
                .doOnNext(reached::complete)
                .then(Mono.fromFuture(commit))
                .as(transaction::transactional)
                .toFuture();
        reached.join();

        assertThat(Kind.MONO.read(there, id + "/read", "committed")).isEqualTo("committed");
        assertThat(Kind.MONO.read(here, id, "old")).isEqualTo("old");
        commit.complete("done");
        work.join();
        assertThat(Kind.MONO.read(here, id, "new")).isEqualTo("new");
    }

    /** Spring's transaction machinery, around no resource. */
    @SuppressWarnings("serial")
    static class Manager extends AbstractReactiveTransactionManager {
        @Override
        protected Object doGetTransaction(TransactionSynchronizationManager manager) {
            return new Object();
        }

        @Override
        protected Mono<Void> doBegin(
                TransactionSynchronizationManager manager, Object transaction, TransactionDefinition definition) {
            return Mono.empty();
        }

        @Override
        protected Mono<Void> doCommit(TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
            return Mono.empty();
        }

        @Override
        protected Mono<Void> doRollback(TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
            return Mono.empty();
        }
    }

    @Test
    void aValueThatWasReadyBeforeTheSubscriptionIsNotPutOverALaterWrite() {
        Mono<String> saved = here.save(id, Mono.just("old"));
        there.change(id, Mono.just("new")).block();
        saved.block();

        assertThat(Kind.MONO.read(here, id, "new")).isEqualTo("new");
    }

    @Test
    void aMethodThatThrowsInsteadOfReturningItsMonoStillEvicts() {
        Kind.MONO.read(here, id, "old");
        assertThatThrownBy(() -> here.changeAtOnce(id, () -> {
                    throw new IllegalStateException("after the commit");
                }))
                .hasMessage("after the commit");
        first.awaitIdle();

        assertThat(Kind.MONO.read(here, id, "new")).isEqualTo("new");
    }
}
