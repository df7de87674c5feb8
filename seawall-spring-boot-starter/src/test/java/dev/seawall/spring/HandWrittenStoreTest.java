package dev.seawall.spring;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisServer;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.Cache;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Counters, tokens and claims, whose puts answer no miss, beside puts that do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HandWrittenStoreTest {
    final RedisServer redis = RedisServer.start();
    final Node first = Node.lean(redis.uri(), List.of(), "seawall.caches.brief.max-load-time=200ms");
    final Node second = Node.lean(redis.uri(), List.of());
    final Cache here = first.cache("rows");
    final Cache there = second.cache("rows");
    String id;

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

    /** Asks Redis, and notes no miss. */
    @SuppressWarnings("unchecked")
    Object storedIn(Cache cache) {
        var answer = ((SeawallCache<Object, Object>) cache.getNativeCache()).lookupLatest(id);
        return answer == null ? null : answer.value();
    }

    static void inRequest(Runnable work) {
        Map<Object, Object> attributes = new HashMap<>();
        RequestContextHolder.setRequestAttributes((RequestAttributes) Proxy.newProxyInstance(
                RequestAttributes.class.getClassLoader(),
                new Class<?>[] {RequestAttributes.class},
                (proxy, method, arguments) -> method.getName().equals("setAttribute")
                        ? attributes.put(arguments[0], arguments[1])
                        : attributes.get(arguments[0])));
        try {
            work.run();
        } finally {
            RequestContextHolder.resetRequestAttributes();
        }
    }

    static void onNewThread(Runnable work) {
        Callers.run(work).join();
    }

    @Test
    void aPutLongAfterAMissIsStoredIfNothingWasWrittenSince() {
        Cache brief = first.cache("brief");
        assertThat(brief.get(id)).isNull();
        Callers.letRedisClockRun(ofMillis(400));
        brief.put(id, "token");

        assertThat(storedIn(brief)).isEqualTo("token");
    }

    @Test
    void aCounterGoesOnCountingAfterACheckThatMissed() {
        onNewThread(() -> here.get(id));
        for (int attempt = 0; attempt < 5; attempt++) {
            onNewThread(() -> {
                Integer count = here.get(id, Integer.class);
                here.put(id, count == null ? 1 : count + 1);
            });
        }

        assertThat(storedIn(there)).isEqualTo(5);
    }

    @Test
    void aCodeIsStoredAfterAnotherRequestMissedAndEvictedIt() {
        inRequest(() -> {
            here.get(id);
            here.evict(id);
        });

        onNewThread(() -> inRequest(() -> here.put(id, "first")));
        assertThat(storedIn(there)).isEqualTo("first");
        inRequest(() -> here.put(id, "second"));
        assertThat(storedIn(there)).isEqualTo("second");
    }

    @Test
    void aValueThatWasOvertakenWithinItsRequestIsNotStored() {
        inRequest(() -> {
            here.get(id);
            onNewThread(() -> inRequest(() -> here.put(id, "new")));
            here.put(id, "old");
        });

        assertThat(storedIn(there)).isNull();
    }

    @Test
    void aWorkerReportsItsProgressToThoseWhoPoll() {
        for (int percent = 10; percent <= 100; percent += 10) {
            onNewThread(() -> inRequest(() -> here.get(id)));
            onNewThread(() -> inRequest(() -> here.get(id)));
            here.put(id, percent);

            assertThat(storedIn(there)).isEqualTo(percent);
        }
    }

    @Test
    void aCrowdOfLaterMissesDoesNotMakeAnOvertakenValueYounger() {
        here.get(id);
        there.evict(id);
        for (int caller = 0; caller < 300; caller++) {
            onNewThread(() -> here.get(id));
        }
        here.put(id, "old");

        assertThat(storedIn(there)).isNull();
    }

    @Test
    void eachLoadOfAnEventLoopIsDatedByAMissOfItsOwn() {
        Mono.fromRunnable(() -> {
                    here.get(id);
                    there.evict(id);
                    here.get(id);
                    here.put(id, "new");
                    here.put(id, "old");
                })
                .subscribeOn(Schedulers.parallel())
                .block();

        assertThat(storedIn(there)).isNull();
    }

    @Test
    void aClaimIsWonOnceByNodesThatHaveNotMetItsClass() {
        Map<String, String> mine = new LinkedCaseInsensitiveMap<>();
        mine.put("owner", "first");
        Map<String, String> theirs = new LinkedCaseInsensitiveMap<>();
        theirs.put("owner", "second");

        assertThat(here.putIfAbsent(id, mine)).isNull();
        assertThat(there.putIfAbsent(id, theirs))
                .isNotNull()
                .extracting(Cache.ValueWrapper::get)
                .isEqualTo(mine);
    }
}
