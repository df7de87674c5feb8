package dev.seawall.internal.atomic;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.AtomicValue;
import dev.seawall.AtomicValue.OutcomeUnknownException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.support.Deployment;
import dev.seawall.support.Deployment.Remote;
import dev.seawall.support.Fleet;
import dev.seawall.support.Servers;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Atomic values and counters under contention and faults, on each deployment. */
class AtomicFaultTest {
    private static final String PRICE = "seawall::atomic:price";
    private static final String STOCK = "seawall::counter:{stock}";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @ParameterizedTest
    @EnumSource
    void noUpdateIsLostAndNoStockIsOversold(Deployment redis) {
        List<Seawall> nodes = redis.nodes(fleet, 4);
        AtomicInteger sold = new AtomicInteger();
        nodes.get(0).counter("stock").set(100);

        onThreads(16, thread -> {
            Seawall node = nodes.get(thread % 4);
            for (int i = 0; i < 20; i++) {
                node.counter("stock").tryTake(1).ifPresent(left -> sold.incrementAndGet());
            }
            for (int i = 0; i < 200; i++) {
                price(node).update(10L, price -> price + 10);
            }
        });

        assertThat(price(nodes.get(0)).get()).isEqualTo(32_010);
        assertThat(sold).hasValue(100);
        assertThat(redis.primaryOf(STOCK).call("GET", STOCK)).isEqualTo("0");
    }

    @ParameterizedTest
    @EnumSource
    void withRepliesDroppedAtRandomTheTotalsAgreeWithWhatCallersWereTold(Deployment redis) {
        Seawall witness = redis.nodes(fleet, 1).get(0);
        List<Remote> remotes =
                Stream.generate(() -> redis.remote(fleet)).limit(4).toList();
        Outcomes updates = new Outcomes();
        Outcomes adds = new Outcomes();
        Random random = new Random(5);
        AtomicInteger dropsLeft = new AtomicInteger(8);
        List<FaultProxy> priceLinks =
                remotes.stream().map(remote -> linkOf(redis, remote, PRICE)).toList();
        List<FaultProxy> stockLinks =
                remotes.stream().map(remote -> linkOf(redis, remote, STOCK)).toList();

        onThreads(16, thread -> {
            Seawall node = remotes.get(thread % 4).node;
            while (dropsLeft.get() > 0) {
                if (thread >= 8) {
                    adds.record(() -> node.counter("stock").add(1));
                    continue;
                }
                // The function runs just before the write, so that is the reply which is lost, with any others.
                updates.record(() -> price(node).update(0L, price -> {
                    if (random.nextInt(30) == 0 && dropsLeft.getAndDecrement() > 0) {
                        dropReplies(List.of(priceLinks.get(thread % 4), stockLinks.get(thread % 4)));
                    }
                    return price + 1;
                }));
            }
        });

        updates.assertAgreeWith(redis + " updates", price(witness).get());
        adds.assertAgreeWith(redis + " adds", witness.counter("stock").get());
    }

    @ParameterizedTest
    @EnumSource
    void aChangeWhoseReplyIsLostAppliesOnceAndReturnsItsOwnResult(Deployment redis) {
        Seawall other = redis.nodes(fleet, 1).get(0);
        Remote remote = warm(redis.remote(fleet));

        CompletableFuture<Long> updated = fleet.call(() -> price(remote.node).update(0L, price -> {
            if (price == 0) {
                linkOf(redis, remote, PRICE).holdReplies();
            }
            return price + 10;
        }));
        await().until(() -> price(other).get() == 10);
        price(other).update(0L, price -> price + 1);
        dropHeldReplies(remote);
        assertThat(updated.join()).isEqualTo(10);
        assertThat(price(other).get()).isEqualTo(11);

        awaitRedis(remote.node);
        warm(remote);
        linkOf(redis, remote, STOCK).holdReplies();
        CompletableFuture<Long> added = fleet.call(() -> stock(remote.node).add(10));
        await().until(() -> stock(other).get() == 10);
        stock(other).add(1);
        dropHeldReplies(remote);
        assertThat(added.join()).isEqualTo(10);
        assertThat(stock(other).get()).isEqualTo(11);
    }

    @ParameterizedTest
    @EnumSource
    void aChangeThatArrivesAfterItWasSettledDoesNothing(Deployment redis) {
        Seawall other = redis.nodes(fleet, 1).get(0);
        Remote updater = warm(redis.remote(fleet));
        Remote adder = warm(redis.remote(fleet));
        updater.bypassNetwork();
        adder.bypassNetwork();

        linkOf(redis, adder, STOCK).cut();
        CompletableFuture<Long> added = fleet.call(() -> stock(adder.node).add(10));
        long updated = price(updater.node).update(0L, price -> {
            linkOf(redis, updater, PRICE).cut();
            return price + 10;
        });
        assertThat(updated).isEqualTo(10);
        assertThatThrownBy(added::join).hasCauseInstanceOf(OutcomeUnknownException.class);

        price(other).set(0L);
        stock(adder.node).add(1);
        deliverLate(redis, updater, PRICE);
        deliverLate(redis, adder, STOCK);
        assertThat(price(other).get()).isZero();
        assertThat(stock(other).get()).isEqualTo(1);
    }

    @Test
    void anOutcomeThatRedisHasForgottenIsUnknownAndIsNotAppliedAgain() {
        Deployment redis = Deployment.STANDALONE;
        Seawall other = redis.nodes(fleet, 1).get(0);
        Remote remote = warm(redis.remote(fleet, redis.builder().redisTimeout(ofSeconds(20))));

        CompletableFuture<Long> updated = fleet.call(() -> price(remote.node).update(0L, price -> {
            if (price == 0) {
                linkOf(redis, remote, PRICE).holdReplies();
            }
            return price + 1000;
        }));
        await().until(() -> price(other).get() == 1000);
        CompletableFuture<Long> added = fleet.call(() -> stock(remote.node).add(1000));
        await().until(() -> stock(other).get() == 1000);
        IntStream.range(0, 128).forEach(i -> price(other).update(0L, price -> price + 1));
        redis.primaryOf(STOCK).call("DEL", STOCK + ":receipts");
        dropHeldReplies(remote);

        assertThatThrownBy(updated::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(added::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(price(other).get()).isEqualTo(1128);
        assertThat(stock(other).get()).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFirstChangeThatExpiresBeforeItsReplyIsMissedIsNotAppliedAgain(boolean setAnew) {
        Seawall other = fleet.node();
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(Seawall.builder().redis(link.uri()).redisTimeout(ofSeconds(20)));
        AtomicInteger runs = new AtomicInteger();

        CompletableFuture<Long> updated =
                fleet.call(() -> price(node).withTtl(ofSeconds(60)).update(0L, price -> {
                    if (runs.incrementAndGet() == 1) {
                        link.holdReplies();
                    }
                    return price + 10;
                }));
        await().until(() -> price(other).get() != null);
        fleet.redis().call("PEXPIRE", PRICE, "0");
        if (setAnew) {
            price(other).set(1L);
        }
        link.reset();
        link.restore();

        assertThatThrownBy(updated::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(price(other).get()).isEqualTo(setAnew ? Long.valueOf(1) : null);
    }

    @Test
    void anOutageIsUnknownToAChangeThatWasSentAndHarmlessToOneThatWasNot() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(ticker.drive(Seawall.builder().redis(link.uri())));
        link.holdReplies();
        CompletableFuture<Long> sent = fleet.call(() -> stock(node).add(1));
        await().until(() -> fleet.redis().call("GET", STOCK) != null);
        link.refuse();
        awaitOutage(node);

        assertThatThrownBy(() -> stock(node).add(1))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("unchanged");
        assertThat(sent).isNotDone();
        ticker.advance(ofSeconds(10));
        assertThatThrownBy(sent::join).hasCauseInstanceOf(OutcomeUnknownException.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"SENTINEL", "CLUSTER"})
    void aChangeReturnsOnlyOnceTheReplicaHasIt(Deployment redis) {
        Seawall node = redis.nodes(fleet, 1).get(0);
        RedisServer primary = redis.primaryOf(STOCK);
        RedisServer replica = redis.replicaOf(STOCK);

        replica.freeze();
        CompletableFuture<Long> added = fleet.call(() -> stock(node).add(1));
        try {
            long waits = Servers.info(primary, "cmdstat_wait");
            await().until(() -> Servers.info(primary, "cmdstat_wait") > waits + 1 || added.isDone());
            assertThat(added).isNotDone();
        } finally {
            replica.resume();
        }

        assertThat(added.join()).isEqualTo(1);
        assertThat(stock(node).get()).isEqualTo(1);
    }

    @Test
    void changesGoOnWhileTheirSlotIsHalfMigrated() {
        Seawall node = Deployment.CLUSTER.nodes(fleet, 1).get(0);
        RedisCluster cluster = Deployment.cluster();
        stock(node).set(1);
        price(node).set(1L);
        Deployment.CLUSTER.primaryOf(STOCK).call("DEL", STOCK + ":receipts");

        for (String key : List.of(STOCK, PRICE)) {
            int slot = cluster.slotOf(key);
            List<RedisServer> others = new ArrayList<>(cluster.primaries());
            others.remove(cluster.ownerOf(slot));
            cluster.beginMigration(slot, others.get(0));
            try {
                stock(node).add(1);
                price(node).update(0L, price -> price + 1);
            } finally {
                cluster.finishMigration(slot, others.get(0));
            }
        }

        assertThat(stock(node).add(1)).isEqualTo(4);
        assertThat(price(node).update(0L, price -> price + 1)).isEqualTo(4);
    }

    /** What the callers of one value were told. */
    private static final class Outcomes {
        private final Queue<Long> results = new ConcurrentLinkedQueue<>();
        private final AtomicInteger unknown = new AtomicInteger();
        private final AtomicInteger refused = new AtomicInteger();

        void record(LongSupplier addOne) {
            try {
                results.add(addOne.getAsLong());
            } catch (OutcomeUnknownException e) {
                unknown.incrementAndGet();
            } catch (RedisUnavailableException e) {
                refused.incrementAndGet();
            }
        }

        void assertAgreeWith(String what, long total) {
            String told = "%s: total %d, applied %d, unknown %s, refused %s"
                    .formatted(what, total, results.size(), unknown, refused);
            System.out.println(told);
            assertThat(total).as(told).isBetween((long) results.size(), (long) results.size() + unknown.get());
            assertThat(results.stream().distinct().count())
                    .as(told)
                    .isPositive()
                    .isEqualTo(results.size());
        }
    }

    private static AtomicValue<Long> price(Seawall node) {
        return node.atomic("price", Long.class);
    }

    /** It asks Redis for no eviction policy, so that a fault hits the change itself. */
    private static AtomicValue.Counter stock(Seawall node) {
        return node.counter("stock").allowingEviction();
    }

    /** Opens the connections that a change needs, and leaves both values at zero. */
    private static Remote warm(Remote remote) {
        price(remote.node).set(0L);
        stock(remote.node).set(0);
        return remote;
    }

    private static FaultProxy linkOf(Deployment redis, Remote remote, String key) {
        return remote.network.proxy(redis.primaryOf(key).port());
    }

    /** Loses what Redis answers in the next moments. */
    private void dropReplies(List<FaultProxy> links) {
        links.forEach(FaultProxy::holdReplies);
        var unused = fleet.run(() -> {
            Fleet.pace(ofMillis(50));
            links.forEach(FaultProxy::reset);
            links.forEach(FaultProxy::restore);
        });
    }

    private static void dropHeldReplies(Remote remote) {
        remote.network.reset();
        remote.network.restore();
    }

    /** Returns when Redis has read the held connections to their end. */
    private static void deliverLate(Deployment redis, Remote remote, String key) {
        FaultProxy link = linkOf(redis, remote, key);
        // Only new connections get an answer, so by then the node has closed those that are held.
        Fleet.awaitHeartbeat(remote.node);
        assertThat(link.connections()).isPositive();
        link.restore();
        await().until(() -> link.connections() == 0);
    }

    private void onThreads(int count, IntConsumer work) {
        IntStream.range(0, count)
                .mapToObj(thread -> fleet.run(() -> work.accept(thread)))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
