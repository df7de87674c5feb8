package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** Code that calls {@code get}, reads the database and calls {@code put}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GetThenPutTest {
    final RedisServer redis = RedisServer.start();
    final Node first = Node.lean(redis.uri(), List.of(Standard.class, Manager.class));
    final Node second = Node.lean(redis.uri(), List.of());
    final Cache here = first.cache("rows");
    final Cache there = second.cache("rows");
    String id;

    static class Standard {
        @CacheResult(cacheName = "rows")
        public String read(@CacheKey String id, Supplier<String> body) {
            return body.get();
        }
    }

    static class Annotated {
        @Cacheable(cacheNames = "rows", key = "#id")
        public String read(String id, Supplier<String> body) {
            return body.get();
        }
    }

    enum Way {
        BY_HAND,
        PUT_ON_ANOTHER_THREAD,
        RETRIEVE,
        PUT_IF_ABSENT,
        JCACHE,
        /** Spring's own advice, as under AspectJ, on a decorated cache. */
        DECORATED
    }

    String read(Way way, Supplier<String> body) {
        if (way == Way.JCACHE) {
            return first.bean(Standard.class).read(id, body);
        }
        if (way == Way.DECORATED) {
            return onSpringsAdvice().read(id, body);
        }
        Cache.ValueWrapper hit =
                way == Way.RETRIEVE ? (Cache.ValueWrapper) here.retrieve(id).join() : here.get(id);
        if (hit != null) {
            return (String) hit.get();
        }
        String value = body.get();
        switch (way) {
            case PUT_ON_ANOTHER_THREAD -> Callers.run(() -> here.put(id, value)).join();
            case PUT_IF_ABSENT -> here.putIfAbsent(id, value);
            default -> here.put(id, value);
        }
        return value;
    }

    Annotated onSpringsAdvice() {
        CacheInterceptor advice = new CacheInterceptor();
        advice.setCacheOperationSource(new AnnotationCacheOperationSource());
        advice.setCacheManager(new TransactionAwareCacheManagerProxy(first.bean(SeawallCacheManager.class)));
        advice.afterSingletonsInstantiated();
        ProxyFactory proxy = new ProxyFactory(new Annotated());
        proxy.addAdvice(advice);
        return (Annotated) proxy.getProxy();
    }

    /** Asks Redis, and notes no miss. */
    @SuppressWarnings("unchecked")
    Object stored() {
        var answer = ((SeawallCache<Object, Object>) there.getNativeCache()).lookupLatest(id);
        return answer == null ? null : answer.value();
    }

    @Test
    void aPutWhoseMissWasCrowdedOutIsStoredOnlyIfNoWriteHasCome() {
        Cache busy = first.cache("busy");
        assertThat(busy.retrieve("written").join()).isNull();
        assertThat(busy.retrieve("quiet").join()).isNull();
        for (int batch = 0; batch < 65; batch++) {
            CompletableFuture.allOf(IntStream.range(batch * 256, batch * 256 + 256)
                            .mapToObj(busy::retrieve)
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        }
        second.cache("busy").evict("written");

        busy.put("written", "old");
        busy.put("quiet", "current");

        assertThat(busy.get("written")).isNull();
        assertThat(busy.get("quiet", String.class)).isEqualTo("current");
    }

    Supplier<String> overtakenBy(Runnable write) {
        return () -> {
            Callers.run(write).join();
            return "old";
        };
    }

    @BeforeEach
    void newKey() {
        id = UUID.randomUUID().toString();
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void anOvertakenValueIsNotStoredAndTheNextOneIs(Way way) {
        assertThat(read(way, overtakenBy(() -> there.evict(id)))).isEqualTo("old");
        assertThat(stored()).isNull();

        assertThat(read(way, () -> "new")).isEqualTo("new");
        assertThat(stored()).isEqualTo("new");
        assertThat(read(way, Callers::notCalled)).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aValueIsNotStoredOverAWritersPutOnTheSameNode(Way way) {
        read(way, overtakenBy(() -> here.put(id, "new")));

        assertThat(stored()).isNotEqualTo("old");
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatAClearOvertookIsNotStored(Way way) {
        read(way, overtakenBy(here::clear));

        assertThat(stored()).isNull();
    }

    @Test
    void aLaterMissDoesNotMakeAnEarlierValueYounger() {
        read(Way.BY_HAND, () -> {
            there.evict(id);
            assertThat(here.get(id)).isNull();
            return "old";
        });

        assertThat(stored()).isNull();
    }

    @Test
    void aCallerWhoPolledUntilAClaimWasGivenUpWinsItAlone() {
        assertThat(here.get(id)).isNull();
        there.putIfAbsent(id, "first");
        there.evict(id);
        await().pollInSameThread().until(() -> here.get(id) == null);

        assertThat(here.putIfAbsent(id, "second")).isNull();
        assertThat(stored()).isEqualTo("second");
    }

    @Test
    void putsAfterTheOneThatAnsweredAMissAreStored() {
        read(Way.BY_HAND, () -> "first");
        here.put(id, "second");
        assertThat(stored()).isEqualTo("second");

        Callers.run(() -> here.put(id, "third")).join();
        assertThat(stored()).isEqualTo("third");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callersWhoMissTogetherLeaveTheirValue(boolean inReadOnlyTransaction) {
        AtomicInteger missed = new AtomicInteger();
        Supplier<String> read = () -> read(Way.JCACHE, () -> {
            missed.incrementAndGet();
            await().until(() -> missed.get() == 8);
            return "value";
        });
        TransactionTemplate readOnly = transaction();
        readOnly.setReadOnly(true);
        Callers.crowd(8, caller -> inReadOnlyTransaction ? readOnly.execute(status -> read.get()) : read.get())
                .forEach(CompletableFuture::join);

        assertThat(stored()).isEqualTo("value");
    }

    @Test
    void aValueThatATransactionPutsShowsAtItsCommitUnlessItWasOvertaken() {
        transaction().executeWithoutResult(status -> read(Way.JCACHE, overtakenBy(() -> there.evict(id))));
        assertThat(stored()).isNull();

        newKey();
        transaction().executeWithoutResult(status -> {
            read(Way.JCACHE, () -> "new");
            assertThat(Callers.call(this::stored).join()).isNull();
        });
        assertThat(stored()).isEqualTo("new");
    }

    @Test
    void aValueFromATransactionThatWasRolledBackSinceTheMissIsNotStored() {
        read(
                Way.JCACHE,
                () -> transaction().execute(status -> {
                    status.setRollbackOnly();
                    return "uncommitted";
                }));

        assertThat(stored()).isNull();
    }

    TransactionTemplate transaction() {
        TransactionTemplate template = new TransactionTemplate(first.bean(Manager.class));
        template.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        return template;
    }

    /** Spring's transaction machinery, around no resource. */
    @SuppressWarnings("serial")
    static class Manager extends AbstractPlatformTransactionManager {
        @Override
        protected Object doGetTransaction() {
            return new Object();
        }

        @Override
        protected void doBegin(Object transaction, TransactionDefinition definition) {}

        @Override
        protected void doCommit(DefaultTransactionStatus status) {}

        @Override
        protected void doRollback(DefaultTransactionStatus status) {}
    }
}
