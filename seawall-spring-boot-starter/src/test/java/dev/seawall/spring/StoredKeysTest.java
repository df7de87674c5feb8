package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** The texts of keys in Redis, which nodes of different versions must agree on. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoredKeysTest {
    static final String KEYS = "dev.seawall.spring.internal.cache.Keys";

    final RedisServer redis = RedisServer.start();
    final Node node = Node.lean(redis.uri(), List.of(Finder.class, Prefixes.class));
    final Finder finder = node.bean(Finder.class);

    @CacheConfig(cacheNames = "plain")
    static class Finder {
        @Cacheable
        public String one(Object only) {
            return "found";
        }

        @Cacheable
        public String three(Object first, Object second, Object third) {
            return "found";
        }

        @Cacheable
        public String many(String first, long... others) {
            return "found";
        }

        @Cacheable("prefixed")
        public String prefixed(long id) {
            return "found";
        }
    }

    static class Prefixes {
        @Bean
        RedisCacheConfiguration configuration() {
            return RedisCacheConfiguration.defaultCacheConfig()
                    .computePrefixWith(name -> name.equals("prefixed") ? "acme" : name + "::");
        }
    }

    @AfterAll
    void stop() {
        node.close();
        redis.close();
    }

    @Test
    void scalarArgumentsHaveSpringsText() {
        finder.three(7L, LocalDate.of(2024, 2, 29), DayOfWeek.MONDAY);
        assertStored("plain:SimpleKey%20%5B7%2C%202024-02-29%2C%20MONDAY%5D");
        finder.many("varargs", 1, 2);
        assertStored("plain:SimpleKey%20%5Bvarargs%2C%201%2C%202%5D");
    }

    @Test
    void textsThatWouldBeAmbiguousAreEscaped() {
        finder.three("a, b", "", Arrays.asList(null, "null"));
        assertStored("plain:SimpleKey%20%5Ba\\%2C%20b%2C%20\\empty%2C%20%5Bnull%2C%20\\null%5D%5D");
    }

    @Test
    void aSetIsSorted() {
        finder.one(Set.of(100, 9, 20));
        assertStored("plain:9%2C20%2C100");
    }

    @Test
    void aSimpleKeyOfTheApplicationsIsTheKeyOfTheSameArguments() {
        finder.one(new SimpleKey("own", 1, 2L));
        assertStored("plain:SimpleKey%20%5Bown%2C%201%2C%202%5D");
    }

    @Test
    void argumentsWithoutATextKeepTheNameOfTheirRecord() {
        finder.three(1, "a", Optional.of(2));
        assertStored("plain:" + KEYS + "$Arguments=([1,a,Optional=[2]])");
    }

    @Test
    void aPrefixedKeyHasNoClassName() {
        finder.prefixed(7);
        assertStored("prefixed:[acme,7]");
    }

    private void assertStored(String key) {
        assertThat(redis.call("EXISTS", "app:" + key))
                .as(() -> key + " among " + redis.call("KEYS", "app:p*"))
                .isEqualTo(1L);
    }
}
