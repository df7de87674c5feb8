package dev.seawall.internal.lock;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.HeldLock;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.support.Deployment;
import dev.seawall.support.Deployment.Remote;
import dev.seawall.support.Fleet;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Servers;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Locks under contention and faults, on each deployment. */
class LockFaultTest {
    private static final String KEY = "seawall::lock:stock";
    private static final Duration WAIT = ofSeconds(30);

    /** Longer than any wait here, so that a lock which is left behind fails the test. */
    private static final Duration LONG = ofMinutes(5);

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @ParameterizedTest
    @EnumSource
    void holdsNeverOverlapAndTokensGrowAcrossAFlush(Deployment redis) {
        List<Seawall> nodes = redis.nodes(fleet, 4);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger overlaps = new AtomicInteger();
        List<Long> tokens = Collections.synchronizedList(new ArrayList<>());

        for (int half = 0; half < 2; half++) {
            IntStream.range(0, 16)
                    .mapToObj(thread -> fleet.run(() -> {
                        for (int i = 0; i < 50; i++) {
                            try (HeldLock held =
                                    nodes.get(thread % 4).lock("stock").acquire(WAIT)) {
                                overlaps.addAndGet(inside.getAndIncrement());
                                tokens.add(held.fencingToken());
                                LockSupport.parkNanos(100_000);
                                inside.decrementAndGet();
                            }
                        }
                    }))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat((Long) redis.primaryOf(KEY).call("PTTL", KEY)).isBetween(1L, 20_000L);
            redis.flush();
        }

        assertThat(overlaps).hasValue(0);
        assertThat(tokens).hasSize(1600).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource
    void locksTakenTogetherInAnyOrderDoNotDeadlock(Deployment redis) {
        List<Seawall> nodes = redis.nodes(fleet, 2);
        List<List<String>> orders = List.of(List.of("a", "b", "c"), List.of("c", "b", "a"), List.of("c", "a"));
        int[] guardedByA = {0};

        IntStream.range(0, 6)
                .mapToObj(thread -> fleet.run(() -> {
                    for (int i = 0; i < 15; i++) {
                        nodes.get(thread % 2).locks(orders.get(thread % 3)).run(ofSeconds(10), held -> guardedByA[0]++);
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(guardedByA[0]).isEqualTo(90);
    }

    @ParameterizedTest
    @EnumSource
    void aThreadThatIsInterruptedJustAsItIsGrantedLeavesNoOrphan(Deployment redis) throws Exception {
        Seawall other = redis.nodes(fleet, 1).get(0);
        Remote remote = redis.remote(fleet, redis.builder().redisTimeout(ofSeconds(20)));
        SeawallLock lock = warm(remote.node.lock("stock").withLease(LONG));
        linkOf(redis, remote).holdReplies();

        AtomicReference<Thread> caller = new AtomicReference<>();
        CompletableFuture<Boolean> stillInterrupted = fleet.call(() -> {
            caller.set(Thread.currentThread());
            assertThatThrownBy(() -> lock.acquire(WAIT))
                    .isInstanceOf(SeawallLock.NotAcquiredException.class)
                    .hasCauseInstanceOf(InterruptedException.class);
            return Thread.interrupted();
        });
        await().until(() -> isOwned(redis));
        caller.get().interrupt();
        assertThat(stillInterrupted.get(10, SECONDS)).isTrue();
        remote.network.restore();

        other.lock("stock").acquire(ofSeconds(5)).close();
    }

    @ParameterizedTest
    @EnumSource
    void aGrantWhoseReplyIsLostIsAskedForAgain(Deployment redis) {
        redis.nodes(fleet, 0);
        Remote remote = redis.remote(fleet);
        SeawallLock lock = warm(remote.node.lock("stock").withLease(LONG));
        linkOf(redis, remote).holdReplies();

        CompletableFuture<HeldLock> held = lock.acquireAsync(ofSeconds(8));
        await().until(() -> isOwned(redis));
        remote.network.reset();
        remote.network.restore();

        held.join().close();
        assertThat(isOwned(redis)).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aRequestThatArrivesAfterItsCallerGaveUpTakesNothing(Deployment redis) {
        Seawall other = redis.nodes(fleet, 1).get(0);
        Remote remote = redis.remote(fleet, redis.builder().redisTimeout(ofMillis(1500)));
        SeawallLock lock = warm(remote.node.lock("stock").withLease(LONG));
        RedisServer primary = redis.primaryOf(KEY);
        String before = stored(redis);

        linkOf(redis, remote).cut();
        remote.bypassNetwork();
        // A heartbeat is then the first to time out, so that the withdrawal is not held back too.
        await().until(() -> remote.node.stats().heartbeatAge().toMillis() >= 400);
        assertThatThrownBy(lock::tryAcquire).isInstanceOf(RedisUnavailableException.class);
        await().until(() -> !stored(redis).equals(before));
        long reads = Servers.info(primary, "cmdstat_get");
        remote.network.restore();
        await().until(() -> Servers.info(primary, "cmdstat_get") > reads);

        assertThat(other.lock("stock").tryAcquire()).hasValueSatisfying(HeldLock::close);
    }

    @ParameterizedTest
    @EnumSource
    void renewalGoesOnAfterAFailureAndTheHolderIsToldBeforeAnyoneElseIsGranted(Deployment redis) {
        Seawall other = redis.nodes(fleet, 1).get(0);
        Ticker ticker = new Ticker();
        Remote remote = redis.remote(fleet, ticker.drive(redis.builder()));
        HeldLock held = remote.node.lock("stock").withLease(ofSeconds(2)).acquire(WAIT);
        AtomicLong toldAt = new AtomicLong(Long.MAX_VALUE);
        held.onLoss(() -> toldAt.set(System.nanoTime()));
        CompletableFuture<HeldLock> next = other.lock("stock").acquireAsync(WAIT);
        CompletableFuture<Long> grantedAt = next.thenApply(granted -> System.nanoTime());

        linkOf(redis, remote).refuse();
        awaitOutage(remote.node);
        long firstEnd = endOfLease(redis);
        ticker.advance(ofMillis(700));
        remote.network.restore();
        // The failed renewal is tried again.
        await().until(() -> endOfLease(redis) > firstEnd);
        for (int renewal = 0; renewal < 2; renewal++) {
            Fleet.awaitHeartbeat(remote.node);
            long end = endOfLease(redis);
            ticker.advance(ofMillis(700));
            // No jump follows the last renewal, so both clocks time its lease alike.
            await().until(() -> endOfLease(redis) > end);
        }
        assertThat(held.isHeld()).as("held past its first lease").isTrue();
        assertThat(next).isNotDone();

        remote.network.cut();
        assertThat(grantedAt.join()).isGreaterThan(toldAt.get());
        assertThat(held.isHeld()).isFalse();
        assertThat(next.join().fencingToken()).isGreaterThan(held.fencingToken());

        remote.network.restore();
        awaitRedis(remote.node);
        assertThatThrownBy(held::close)
                .isInstanceOf(HeldLock.LostException.class)
                .hasMessageContaining("lease ended");
        assertThat(remote.node.lock("stock").tryAcquire())
                .as("the former holder's release freed the lock")
                .isEmpty();
        next.join().close();
    }

    @ParameterizedTest
    @EnumSource
    void aHolderLearnsThatRedisLostTheKey(Deployment redis) {
        Ticker ticker = new Ticker();
        redis.nodes(fleet, 0);
        Seawall node = fleet.node(ticker.drive(redis.builder()));
        for (Runnable loss :
                List.<Runnable>of(redis::flush, () -> redis.primaryOf(KEY).call("DEL", KEY))) {
            HeldLock held = node.lock("stock").withLease(LONG).acquire(WAIT);
            CompletableFuture<Void> told = new CompletableFuture<>();
            held.onLoss(() -> told.complete(null));
            ticker.advanceToHeartbeat(ofMillis(250), node);

            loss.run();

            assertThat(told).succeedsWithin(ofSeconds(2));
            assertThatThrownBy(held::close)
                    .isInstanceOf(HeldLock.LostException.class)
                    .hasMessageContaining("no longer has it");
        }
    }

    @ParameterizedTest
    @EnumSource
    void insideATransactionReleaseWaitsForItsEnd(Deployment redis) {
        Seawall other = redis.nodes(fleet, 1).get(0);
        OpenTransaction transaction = new OpenTransaction();
        Seawall node = fleet.node(redis.builder().transactions(transaction));

        for (boolean commit : List.of(true, false)) {
            transaction.begin();
            long token = node.lock("stock").call(WAIT, HeldLock::fencingToken);
            assertThat(other.lock("stock").tryAcquire()).isEmpty();
            assertThat((long) node.lock("stock").call(Duration.ZERO, HeldLock::fencingToken))
                    .isEqualTo(token);

            transaction.end(commit);
            assertThat(other.lock("stock").tryAcquire()).hasValueSatisfying(HeldLock::close);
        }
    }

    @ParameterizedTest
    @EnumSource
    void withRedisUnreachableNoFormPretends(Deployment redis) {
        redis.nodes(fleet, 0);
        Remote remote = redis.remote(fleet);
        SeawallLock lock = remote.node.lock("stock");
        HeldLock held = lock.withLease(LONG).acquireAsync(WAIT).join();
        remote.network.refuse();
        awaitOutage(remote.node);

        held.close();
        assertThatThrownBy(lock::tryAcquire).isInstanceOf(RedisUnavailableException.class);
        assertThatThrownBy(() -> lock.acquire(ofMillis(100)))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("lock 'stock' cannot be acquired");
        assertThat(lock.acquireAsync(ofMillis(100)))
                .failsWithin(WAIT)
                .withThrowableThat()
                .withCauseInstanceOf(RedisUnavailableException.class);

        CompletableFuture<HeldLock> patient = lock.acquireAsync(ofSeconds(10));
        remote.network.restore();
        patient.join().close();
    }

    @ParameterizedTest
    @EnumSource(names = {"SENTINEL", "CLUSTER"})
    void aGrantWaitsForAReplicaAndHoldsUpNothingElse(Deployment redis) {
        redis.nodes(fleet, 0);
        Seawall node = fleet.node(redis.builder().redisTimeout(ofSeconds(20)));
        RedisServer primary = redis.primaryOf(KEY);
        RedisServer replica = redis.replicaOf(KEY);
        String neighbour = IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "other" + i)
                .filter(name -> redis.primaryOf("seawall::lock:" + name).equals(primary))
                .findFirst()
                .orElseThrow();

        replica.freeze();
        CompletableFuture<HeldLock> held = node.lock("stock").acquireAsync(WAIT);
        try {
            await().until(() -> stored(primary).matches("1 \\w+ .*"));
            node.lock(neighbour).withoutReplicaWait().acquire(WAIT).close();
            await().until(() -> Servers.info(primary, "blocked_clients") == 1);
            assertThat(held).isNotDone();
        } finally {
            replica.resume();
        }
        held.join().close();
    }

    @ParameterizedTest
    @EnumSource(names = {"SENTINEL", "CLUSTER"})
    void aLockAndItsWaiterSurviveAFailover(Deployment redis) {
        List<Seawall> nodes = redis.nodes(fleet, 2);
        HeldLock held = nodes.get(0).lock("stock").withLease(LONG).acquire(WAIT);
        CompletableFuture<HeldLock> next = nodes.get(1).lock("stock").acquireAsync(ofSeconds(90));

        redis.failOver(KEY);
        awaitRedis(nodes.get(0), nodes.get(1));

        assertThat(nodes.get(1).lock("stock").tryAcquire()).isEmpty();
        assertThat(next).isNotDone();
        held.close();
        assertThat(next.join().fencingToken()).isGreaterThan(held.fencingToken());
        next.join().close();
    }

    @Test
    void aTryBehindAWaiterIsNotToldOfAnOutageThatIsOver() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall node =
                fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).redisTimeout(WAIT)));
        SeawallLock lock = warm(node.lock("stock"));
        link.cut();
        link.reset();
        awaitOutage(node);
        // The reconnect falls due, and the waiter's second attempt never does.
        ticker.stop();
        ticker.advance(ofSeconds(1));
        CompletableFuture<HeldLock> waiter = lock.acquireAsync(WAIT);
        assertThatThrownBy(lock::tryAcquire).isInstanceOf(RedisUnavailableException.class);

        link.restore();
        awaitRedis(node);

        try {
            assertThat(lock.tryAcquire()).isEmpty();
        } finally {
            ticker.resume();
        }
        waiter.join().close();
    }

    @Test
    void aPrimaryWhoseReplicaHasLeftGrantsNothingUntilAFailoverWouldBeKnown() {
        RedisServer primary = fleet.own(RedisServer.start("--repl-diskless-sync-delay", "0"));
        RedisServer replica = fleet.own(RedisServer.start("--replicaof", "127.0.0.1", "" + primary.port()));
        await().until(() -> primary.call("INFO", "replication").toString().contains("state=online"));
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.own(FaultProxy.to(primary));
        Seawall node = fleet.node(ticker.drive(Seawall.builder().redis(link.uri())));
        SeawallLock lock = warm(node.lock("stock"));

        link.refuse();
        awaitOutage(node);
        replica.call("REPLICAOF", "NO", "ONE");
        ticker.advance(ofMinutes(1));
        link.restore();
        awaitRedis(node);

        assertThatThrownBy(() -> lock.acquire(ofMillis(1500)))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("not every replica");
        ticker.advance(ofSeconds(5));
        lock.acquire(ofSeconds(5)).close();
    }

    @Test
    void aLockAndItsWaiterFollowTheirSlot() {
        List<Seawall> nodes = Deployment.CLUSTER.nodes(fleet, 2);
        RedisCluster cluster = Deployment.cluster();
        int slot = cluster.slotOf(KEY);
        List<RedisServer> others = new ArrayList<>(cluster.primaries());
        others.remove(cluster.ownerOf(slot));

        cluster.beginMigration(slot, others.get(0));
        HeldLock held;
        CompletableFuture<HeldLock> next;
        try {
            held = nodes.get(0).lock("stock").acquire(WAIT);
            assertThat(nodes.get(1).lock("stock").tryAcquire()).isEmpty();
            next = nodes.get(1).lock("stock").acquireAsync(WAIT);
        } finally {
            cluster.finishMigration(slot, others.get(0));
        }
        cluster.moveSlots(slot, slot, others.get(1));

        assertThat(next).isNotDone();
        held.close();
        assertThat(next).succeedsWithin(ofSeconds(3));
        assertThat(next.join().fencingToken()).isGreaterThan(held.fencingToken());
        next.join().close();
    }

    /** Opens the connections that a lock needs, so that a fault hits the request itself. */
    private static SeawallLock warm(SeawallLock lock) {
        lock.acquire(WAIT).close();
        return lock;
    }

    private static FaultProxy linkOf(Deployment redis, Remote remote) {
        return remote.network.proxy(redis.primaryOf(KEY).port());
    }

    private static boolean isOwned(Deployment redis) {
        return stored(redis).matches("1 \\w+ .*");
    }

    private static long endOfLease(Deployment redis) {
        return Long.parseLong(stored(redis).split(" ", -1)[3]);
    }

    private static String stored(Deployment redis) {
        return stored(redis.primaryOf(KEY));
    }

    private static String stored(RedisServer primary) {
        return String.valueOf(primary.call("GET", KEY));
    }
}
