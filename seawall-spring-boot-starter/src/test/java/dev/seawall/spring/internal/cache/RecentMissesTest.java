package dev.seawall.spring.internal.cache;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.KeyVersion;
import dev.seawall.Seawall;
import dev.seawall.spring.Callers;
import dev.seawall.testkit.RedisServer;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** For how long a miss dates a put. */
class RecentMissesTest {
    static KeyVersion version;

    final AtomicLong clock = new AtomicLong();
    final RecentMisses misses = new RecentMisses(clock::get);
    final RollbackTracker.Watch watch = new RollbackTracker(() -> null).watch();

    @BeforeAll
    static void readAVersion() {
        try (RedisServer redis = RedisServer.start();
                Seawall node =
                        Seawall.builder().redis(redis.uri()).namespace("app").build()) {
            version = node.cache("rows", Long.class, String.class).build().version(1L);
        }
    }

    RecentMisses.Miss take(String key) {
        return misses.take(key, Caller.current());
    }

    @Test
    void anOldMissDatesOnlyItsOwnThreadsPut() {
        misses.add("key", version, watch, Caller.current());
        clock.addAndGet(ofMinutes(5).toNanos());

        assertThat(Callers.call(() -> take("key")).join()).isNull();
        assertThat(take("key")).isNotNull();
        assertThat(take("key")).isNull();
    }

    @Test
    void aMissThatNoPutHasAnsweredDatesThatOfAnotherThreadMinutesLater() {
        misses.add("key", version, watch, Caller.current());
        clock.addAndGet(ofMinutes(3).toNanos());

        assertThat(Callers.call(() -> take("key")).join()).isNotNull();
        assertThat(misses.take("key", new Caller(1_000_000, 0, true))).isNull();
    }

    @Test
    void aMissThatWasCrowdedOutCastsDoubtOnlyOnPutsThatMayBeItsOwn() {
        Caller request = new Caller(1_000_000, 1, true);
        Caller worker = new Caller(1_000_001, 0, true);
        for (int key = 0; key < 20_000; key++) {
            misses.add("key" + key, version, watch, request);
        }

        assertThat(misses.mayHaveForgotten("key0", request, null)).isTrue();
        assertThat(misses.mayHaveForgotten("never missed", request, null)).isFalse();
        assertThat(misses.mayHaveForgotten("key0", new Caller(1_000_002, 2, true), null))
                .isFalse();
        assertThat(misses.mayHaveForgotten("key0", worker, null)).isTrue();
        assertThat(misses.mayHaveForgotten("key0", worker, null))
                .as("its second put")
                .isFalse();
        clock.addAndGet(ofMinutes(5).toNanos());
        assertThat(misses.mayHaveForgotten("key0", request, null)).isFalse();
    }

    @Test
    void theOldestKeysGiveWay() {
        for (int key = 0; key < 20_000; key++) {
            misses.add("key" + key, version, watch, Caller.current());
        }

        assertThat(take("key0")).isNull();
        assertThat(take("key4000")).isNotNull();
    }

    @Test
    void theMissesOfOtherThreadsDoNotCrowdOutThatOfARunningLoad() {
        misses.add("slow", version, watch, Caller.current());
        Callers.run(() -> {
                    for (int key = 0; key < 20_000; key++) {
                        misses.add("key" + key, version, watch, Caller.current());
                    }
                })
                .join();

        assertThat(take("slow")).isNotNull();
    }

    @Test
    void theBoundCountsMissesAndNotKeys() {
        for (int key = 0; key < 100; key++) {
            for (int thread = 0; thread < 200; thread++) {
                misses.add("key" + key, version, watch, new Caller(1_000_000 + thread, 0, true));
            }
        }

        assertThat(take("key0")).isNull();
        assertThat(take("key99")).isNotNull();
    }
}
