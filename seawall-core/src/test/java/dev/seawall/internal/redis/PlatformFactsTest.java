package dev.seawall.internal.redis;

import static io.lettuce.core.ScriptOutputType.INTEGER;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.seawall.support.Servers;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Seawall relies on Redis and Lettuce to do, shown with neither of them wrapped. */
class PlatformFactsTest {
    private static final String EVERYTHING = "every key";
    private static final String[] KEY = {"k"};

    private final List<AutoCloseable> servers = new ArrayList<>();
    private final RedisClient client = RedisClient.create();
    private final Queue<String> pushed = new ConcurrentLinkedQueue<>();

    @AfterEach
    void stop() throws Exception {
        client.shutdown(0, 2, SECONDS);
        for (AutoCloseable server : servers) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "4"})
    void thePushForAnAcknowledgedWriteComesBeforeALaterReply(String ioThreads) {
        RedisServer redis = own(RedisServer.start("--io-threads", ioThreads));
        RedisCommands<String, String> reader = tracking(redis);
        RedisCommands<String, String> writer = connect(redis.uri()).sync();
        writer.set("k", "v");

        for (int i = 0; i < 500; i++) {
            reader.get("k");
            writer.eval("return redis.call('APPEND', KEYS[1], 'x')", INTEGER, KEY);
            assertThat(pushesSoFar(reader)).containsExactly("k");
        }
    }

    @Test
    void aScriptThatEndsInAReadTracksItsKey() {
        RedisServer redis = own(RedisServer.start());
        RedisCommands<String, String> reader = tracking(redis);
        reader.eval("redis.call('SET', KEYS[1], 'v') return redis.call('EXISTS', KEYS[1])", INTEGER, KEY);
        assertThat(pushesSoFar(reader)).isEmpty();

        redis.call("DEL", "k");

        assertThat(pushesSoFar(reader)).containsExactly("k");
    }

    @Test
    void withNoloopAnEvictionDuringAnOwnCommandEndsTrackingInSilence() {
        RedisServer redis = own(RedisServer.start("--maxmemory", "8mb", "--maxmemory-policy", "volatile-lru"));
        assumeFalse(Servers.isRedis6(redis));
        RedisCommands<String, String> reader = tracking(redis);
        reader.clientTracking(TrackingArgs.Builder.enabled().noloop());
        redis.call("SET", "k", "old", "EX", "1000");
        reader.get("k");

        reader.eval("redis.call('SETRANGE', 'big', 16000000, 'x') return 0", INTEGER);
        reader.del("big");
        assertThat(redis.call("GET", "k")).isNull();
        redis.call("SET", "k", "new");

        assertThat(pushesSoFar(reader)).isEmpty();
    }

    @Test
    void oneReadEarnsOnePush() {
        RedisServer redis = own(RedisServer.start());
        RedisCommands<String, String> reader = tracking(redis);
        reader.get("k");

        redis.call("SET", "k", "1");
        redis.call("SET", "k", "2");

        assertThat(pushesSoFar(reader)).containsExactly("k");
    }

    @Test
    void aReadThatFollowsTheConnectionsOwnScriptIsTrackedAndComesAfterThatScriptsPush() {
        RedisServer redis = own(RedisServer.start());
        RedisCommands<String, String> reader = tracking(redis);
        reader.get("k");

        reader.eval("redis.call('GET', KEYS[1]) redis.call('SET', KEYS[1], 'v') return 0", INTEGER, KEY);
        reader.get("k");
        assertThat(pushed).contains("k");
        pushed.clear();
        assertThat(pushesSoFar(reader)).isEmpty();
        redis.call("DEL", "k");

        assertThat(pushesSoFar(reader)).containsExactly("k");
    }

    @Test
    void expiryEvictionAndFlushesArePushed() {
        RedisServer redis = own(RedisServer.start("--maxmemory-policy", "allkeys-lru"));
        RedisCommands<String, String> reader = tracking(redis);

        redis.call("SET", "expires", "v", "PX", "300");
        await().until(() -> reader.get("expires") == null);
        assertThat(pushesSoFar(reader)).contains("expires");

        redis.call("SET", "evicted", "v");
        reader.get("evicted");
        redis.call("CONFIG", "SET", "maxmemory", "1");
        await().until(() -> redis.call("EXISTS", "evicted").equals(0L));
        redis.call("CONFIG", "SET", "maxmemory", "0");
        assertThat(pushesSoFar(reader)).contains("evicted");

        redis.call("FLUSHALL");
        assertThat(pushesSoFar(reader)).containsExactly(EVERYTHING);
    }

    @Test
    void aKeyThatLeavesAFullTrackingTableIsPushed() {
        RedisServer redis = own(RedisServer.start("--tracking-table-max-keys", "1"));
        RedisCommands<String, String> reader = tracking(redis);

        Stream.of("a", "b", "c").forEach(reader::get);

        await().until(() -> pushed.size() >= 2);
    }

    @Test
    void aMigrationPushesTheKeysThatItMoves() {
        RedisCluster cluster = own(RedisCluster.start(2, 0));
        int slot = cluster.slotOf("b");
        RedisCommands<String, String> reader = tracking(cluster.ownerOf(slot));
        reader.set("b", "v");
        reader.get("b");

        cluster.moveSlots(slot, slot, cluster.ownerOf(cluster.slotOf("a")));

        assertThat(pushesSoFar(reader)).contains("b");
    }

    @Test
    void aScriptThatHasBegunToWriteMayGoOnWhenMemoryIsFull() {
        RedisServer redis = own(RedisServer.start("--maxmemory", "1"));
        String set = "return redis.call('SET', KEYS[1], 'v')";

        assertThatThrownBy(() -> redis.call("EVAL", set, "1", "k")).hasMessageContaining("OOM command not allowed");
        assertThat(redis.call("EVAL", "redis.call('PEXPIRE', KEYS[1], 1000) " + set, "1", "k"))
                .isEqualTo("OK");
    }

    @Test
    void lettuceDoesNotSendAMissingScript() {
        RedisCommands<String, String> redis =
                connect(own(RedisServer.start()).uri()).sync();

        assertThatThrownBy(() -> redis.evalsha(redis.digest("return 1"), INTEGER))
                .isInstanceOf(RedisNoScriptException.class)
                .hasMessageStartingWith("NOSCRIPT");
    }

    @Test
    void withoutAutoReconnectLettuceFailsACommandInFlightAndDoesNotSendItAgain() {
        RedisServer redis = own(RedisServer.start());
        FaultProxy link = own(FaultProxy.to(redis));
        client.setOptions(ClientOptions.builder().autoReconnect(false).build());
        StatefulRedisConnection<String, String> connection = connect(link.uri());
        link.holdReplies();
        RedisFuture<Long> increment = connection.async().incr("n");
        await().until(() -> "1".equals(redis.call("GET", "n")));

        link.reset();
        link.restore();

        await().until(increment.toCompletableFuture()::isCompletedExceptionally);
        await().until(() -> !connection.isOpen());
        assertThat(redis.call("GET", "n")).isEqualTo("1");
    }

    @Test
    void lettuceHandlesRepliesAndPushesOnOneThreadInTheirOrder() {
        RedisServer redis = own(RedisServer.start());
        FaultProxy link = own(FaultProxy.to(redis));
        StatefulRedisConnection<String, String> connection = connect(link.uri());
        connection.sync().clientTracking(TrackingArgs.Builder.enabled());
        Queue<String> events = new ConcurrentLinkedQueue<>();
        connection.addListener(push -> events.add("push on " + Thread.currentThread()));
        link.holdReplies();

        var unused = connection.async().get("k").thenRun(() -> events.add("reply on " + Thread.currentThread()));
        await().until(() -> redis.call("INFO", "commandstats").toString().contains("cmdstat_get"));
        redis.call("SET", "k", "v");
        CompletableFuture<Thread> last = connection
                .async()
                .ping()
                .thenApply(pong -> Thread.currentThread())
                .toCompletableFuture();
        link.restore();

        await().until(last::isDone);
        assertThat(events).containsExactly("reply on " + last.join(), "push on " + last.join());
    }

    private RedisCommands<String, String> tracking(RedisServer redis) {
        StatefulRedisConnection<String, String> connection = connect(redis.uri());
        connection.addListener(push -> {
            if (push.getContent(StringCodec.UTF8::decodeKey).get(1) instanceof List<?> keys) {
                keys.forEach(key -> pushed.add((String) key));
            } else {
                pushed.add(EVERYTHING);
            }
        });
        connection.sync().clientTracking(TrackingArgs.Builder.enabled());
        return connection.sync();
    }

    /** Takes what was pushed before the reply to a script, as a heartbeat does. */
    private List<String> pushesSoFar(RedisCommands<String, String> reader) {
        reader.eval("return 0", INTEGER);
        List<String> keys = List.copyOf(pushed);
        pushed.clear();
        return keys;
    }

    private StatefulRedisConnection<String, String> connect(String uri) {
        return client.connect(RedisURI.create(uri));
    }

    private <T extends AutoCloseable> T own(T server) {
        servers.add(server);
        return server;
    }
}
