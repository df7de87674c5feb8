package dev.seawall.spring.database;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.spring.Node;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import dev.seawall.testkit.RoundTrips;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** How often an annotated call waits for Redis. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RoundTripsTest {
    final PostgresServer postgres = PostgresServer.start();
    final RedisServer redis = RedisServer.start();
    final RoundTrips trips = RoundTrips.to(redis);
    final Node node = Node.start(
            trips.uri(),
            List.of(Shop.CacheInside.class, Shop.Jdbc.class, Names.class),
            "spring.datasource.url=" + postgres.jdbcUrl(),
            "spring.datasource.username=" + postgres.user(),
            "spring.datasource.password=" + postgres.password(),
            "seawall.redis-timeout=30s",
            // Wide, so that a heartbeat that is held up changes nothing.
            "seawall.defaults.max-staleness=1m");
    final Names names = node.bean(Names.class);

    @CacheConfig(cacheNames = "names")
    static class Names {
        @Cacheable
        public String read(String id) {
            return "name";
        }

        @Cacheable(sync = true)
        public String readInSync(String id) {
            return "name";
        }

        @Cacheable
        public CompletableFuture<String> readFuture(String id) {
            return completedFuture("name");
        }

        @Cacheable
        public Mono<String> readMono(String id) {
            return Mono.just("name");
        }

        @CacheEvict
        public void evict(String id) {}

        @CacheEvict
        public CompletableFuture<String> evictFuture(String id) {
            return completedFuture("name");
        }

        @CacheEvict
        public Mono<String> evictMono(String id) {
            return Mono.just("name");
        }

        @CachePut
        public String put(String id) {
            return "name";
        }

        @CachePut(key = "#result")
        public String insert(String id) {
            return id;
        }

        @CachePut
        public CompletableFuture<String> putFuture(String id) {
            return completedFuture("name");
        }

        @CachePut
        public Mono<String> putMono(String id) {
            return Mono.just("name");
        }
    }

    @AfterAll
    void stop() {
        node.close();
        trips.close();
        redis.close();
        postgres.close();
    }

    Stream<Named<Consumer<String>>> calls() {
        return Stream.of(
                Named.of("miss", names::read),
                Named.of("miss with sync", names::readInSync),
                Named.of("miss of a future", id -> names.readFuture(id).join()),
                Named.of("miss of a Mono", id -> names.readMono(id).block()),
                Named.of("miss in a transaction", inTransaction(false, names::read)),
                Named.of("miss with sync in a read-only transaction", inTransaction(true, names::readInSync)),
                Named.of("evict", names::evict),
                Named.of("evict of a future", id -> names.evictFuture(id).join()),
                Named.of("evict of a Mono", id -> names.evictMono(id).block()),
                Named.of("evict in a transaction", inTransaction(false, names::evict)),
                Named.of("put", names::put),
                Named.of("put under a key from the result", names::insert),
                Named.of("put of a future", id -> names.putFuture(id).join()),
                Named.of("put of a Mono", id -> names.putMono(id).block()),
                Named.of("put in a transaction", inTransaction(false, names::put)));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void aCallWaitsForOneRoundTrip(Consumer<String> call) {
        // The first call loads the scripts.
        call.accept(UUID.randomUUID().toString());
        node.awaitIdle();

        assertThat(trips.count(() -> call.accept(UUID.randomUUID().toString()))).isEqualTo(1);
    }

    @Test
    void aPutByHandAlsoWaitsUntilOtherNodesCanFindItsValue() {
        Cache cache = node.cache("names");
        cache.put("so that the scripts are loaded", "code");

        assertThat(trips.count(() -> cache.put("user", "code"))).isEqualTo(2);
    }

    private Consumer<String> inTransaction(boolean readOnly, Consumer<String> call) {
        TransactionTemplate template = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        template.setReadOnly(readOnly);
        return id -> template.executeWithoutResult(status -> call.accept(id));
    }
}
