package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.StandIn;
import dev.seawall.support.Ticker;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Passwords that rotate, and tokens that expire. */
class CredentialsTest {
    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final AtomicInteger asked = new AtomicInteger();
    private volatile String password = "s3cret-0";
    private final RedisCredentialsProvider provider = RedisCredentialsProvider.from(() -> {
        asked.incrementAndGet();
        return RedisCredentials.just("shop", password);
    });

    @Test
    void aNodeRidesThroughThreeRotationsWithADroppedConnectionAfterEach() {
        RedisServer redis = fleet.redis();
        allow(redis, "shop", password);
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder().credentials(provider)).warm();

        for (int rotation = 1; rotation <= 3; rotation++) {
            password = "s3cret-" + rotation;
            allow(redis, "shop", password);
            int askedBefore = asked.get();
            assertThat(redis.call("CLIENT", "KILL", "USER", "shop")).isEqualTo(2L);
            await().until(() -> asked.get() >= askedBefore + 2 && connectionsOf("shop") == 2);
            nodes.awaitInUse();

            nodes.write(rotation, "new");
            nodes.assertCurrentAfterLoading(1);
        }
        assertThat(log.at("ERROR")).isEmpty();
        assertThat(log.with("s3cret")).isEmpty();
    }

    @Test
    void anOpenConnectionLogsInAgainWhenTheProviderHasANewToken() {
        Ticker ticker = new Ticker();
        allow(fleet.redis(), "shop", password);
        List<List<String>> commands = new CopyOnWriteArrayList<>();
        StandIn wiretap = fleet.own(new StandIn(fleet.redis()).answering(words -> {
            commands.add(words);
            return null;
        }));
        Seawall node = fleet.node(
                ticker.drive(patient(Seawall.builder().redis(wiretap.uri())).credentials(provider)));

        // The same token needs no new login.
        ticker.advance(ofSeconds(30));
        await().until(() -> asked.get() == 2);

        password = "s3cret-1";
        allow(fleet.redis(), "shop", password);
        ticker.advance(ofSeconds(30));

        await().untilAsserted(() -> assertThat(commands)
                .filteredOn(words -> words.get(0).equals("AUTH"))
                .containsExactly(List.of("AUTH", "shop", "s3cret-1")));
        assertThat(node.stats().usingRedis()).isTrue();
        assertThat(log.at("WARN")).isEmpty();
    }

    @Test
    void aStreamedTokenIsUsedAtOnceSoTheEndOfTheOldOneDropsNoConnection() {
        Sinks.Many<RedisCredentials> tokens = Sinks.many().replay().latest();
        tokens.tryEmitNext(RedisCredentials.just("first", "s3cret")).orThrow();
        allow(fleet.redis(), "first", "s3cret");
        allow(fleet.redis(), "second", "s3cret");
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder().credentials(streaming(tokens.asFlux()))).warm();

        tokens.tryEmitNext(RedisCredentials.just("second", "s3cret")).orThrow();
        await().atMost(ofSeconds(10)).until(() -> connectionsOf("first") == 0 && connectionsOf("second") == 2);
        fleet.redis().call("ACL", "DELUSER", "first");

        nodes.write(1, "new");
        nodes.assertCurrentAfterLoading(1);
        assertThat(log.at("WARN")).isEmpty();
        fleet.kill(nodes.writerNode);
        fleet.kill(nodes.readerNode);
        assertThat(tokens.currentSubscriberCount()).isZero();
    }

    @Test
    void aRefusedRenewalKeepsTheConnectionAndIsLoggedOnce() {
        Ticker ticker = new Ticker();
        allow(fleet.redis(), "shop", password);
        Seawall node = fleet.node(ticker.drive(patient(fleet.builder()).credentials(provider)));
        password = "s3cret-too-early";

        ticker.advanceUntil(ofSeconds(30), () -> info(fleet.redis(), "errorstat_WRONGPASS") >= 2);
        assertThat(log.with("is renewed")).isEmpty();
        allow(fleet.redis(), "shop", password);

        ticker.advanceUntil(ofSeconds(30), () -> !log.with("is renewed").isEmpty());
        assertThat(node.stats().usingRedis()).isTrue();
        assertThat(log.at("WARN"))
                .singleElement()
                .asString()
                .contains("WRONGPASS")
                .doesNotContain("s3cret");
    }

    @Test
    void refusedRenewalsOnABusyConnectionGiveNoCallerAnothersReply() {
        Ticker ticker = new Ticker();
        allow(fleet.redis(), "shop", password);
        Seawall node = fleet.node(ticker.drive(patient(fleet.builder()).credentials(provider)));
        SeawallCache<Long, String> cache =
                rows(node).maxLocalBytes(1).ttl(ofDays(365)).build(id -> "row " + id);
        Map<Long, String> rows = cache.getAll(TwoNodes.IDS);
        password = "s3cret-too-early";
        CompletableFuture<Void> reads = fleet.run(() -> {
            while (asked.get() < 20) {
                assertThat(cache.getAll(TwoNodes.IDS)).isEqualTo(rows);
            }
        });

        ticker.advanceUntil(ofSeconds(30), reads::isDone);

        reads.join();
        assertThat(log.with("cannot be used")).isEmpty();
    }

    @Test
    void aLoginThatGetsNoAnswerEndsItsConnection() {
        Ticker ticker = new Ticker();
        allow(fleet.redis(), "shop", password);
        StandIn redis = fleet.own(
                new StandIn(fleet.redis()).answering(words -> words.get(0).equals("AUTH") ? "" : null));
        Seawall node = fleet.node(
                ticker.drive(patient(Seawall.builder().redis(redis.uri())).credentials(provider)));
        password = "s3cret-1";
        allow(fleet.redis(), "shop", password);

        ticker.advance(ofSeconds(30));

        await().until(() -> !log.with("cannot be used").isEmpty());
        awaitRedis(node);
        assertThat(log.at("WARN")).singleElement().asString().contains("no answer to a new login");
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void aProviderThatFailsIsAnOutageWhoseCauseIsNamed() {
        allow(fleet.redis(), "shop", password);
        CompletableFuture<Void> mended = new CompletableFuture<>();
        Seawall node = fleet.node(fleet.builder()
                .credentials(() -> mended.isDone()
                        ? provider.resolveCredentials()
                        : Mono.error(new IllegalStateException("no role to assume"))));

        assertThat(rows(node).build(id -> "row").get(1L)).isEqualTo("row");
        assertThat(log.at("WARN")).singleElement().asString().contains("credentials provider", "no role to assume");
        mended.complete(null);
        awaitRedis(node);
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void aProviderThatBlocksHoldsUpNoHeartbeat() {
        Ticker ticker = new Ticker();
        Hold token = new Hold();
        allow(fleet.redis(), "shop", password);
        fleet.node(ticker.drive(patient(fleet.builder()))
                .credentials(() -> Mono.fromCallable(() -> {
                    if (asked.getAndIncrement() > 0) {
                        token.stopHere();
                    }
                    return RedisCredentials.just("shop", password);
                })));
        ticker.advance(ofSeconds(30));
        token.awaitReached();

        long beats = info(fleet.redis(), "cmdstat_evalsha");
        await().atMost(ofSeconds(8)).until(() -> info(fleet.redis(), "cmdstat_evalsha") > beats + 2);
        token.release();
    }

    @Test
    void aCallOfTheProviderThatNeverEndsIsInterruptedSoThatItsThreadComesBack() {
        allow(fleet.redis(), "shop", password);
        CompletableFuture<Void> interrupted = new CompletableFuture<>();
        Seawall node = fleet.node(fleet.builder()
                .credentials(() -> Mono.fromCallable(() -> {
                    if (asked.getAndIncrement() == 0) {
                        try {
                            new Hold().stopHere();
                        } catch (InterruptedException givenUp) {
                            interrupted.complete(null);
                        }
                    }
                    return RedisCredentials.just("shop", password);
                })));

        assertThat(interrupted).succeedsWithin(ofSeconds(20));
        awaitRedis(node);
    }

    @Test
    void theProviderTakesThePlaceOfTheUrisLoginAndAWrongOneStopsTheStart() {
        allow(fleet.redis(), "shop", "another");
        String uri = fleet.redis().uri().replace("//", "//shop:another@");

        assertThatThrownBy(() -> fleet.node(patient(Seawall.builder().redis(uri).credentials(provider))))
                .hasMessageContaining("wrong credentials")
                .hasMessageNotContaining("s3cret");
    }

    private static RedisCredentialsProvider streaming(Flux<RedisCredentials> tokens) {
        return new RedisCredentialsProvider() {
            @Override
            public Mono<RedisCredentials> resolveCredentials() {
                return tokens.next();
            }

            @Override
            public boolean supportsStreaming() {
                return true;
            }

            @Override
            public Flux<RedisCredentials> credentials() {
                return tokens;
            }
        };
    }

    private static void allow(RedisServer redis, String user, String onlyPassword) {
        redis.call("ACL", "SETUSER", user, "on", "resetpass", ">" + onlyPassword, "~*", "+@all");
    }

    private long connectionsOf(String user) {
        return fleet.redis()
                .call("CLIENT", "LIST")
                .toString()
                .lines()
                .filter(client -> client.contains(" user=" + user + " "))
                .count();
    }
}
