package dev.seawall.internal.lock;

import static dev.seawall.support.Fleet.awaitRedis;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.seawall.HeldLock;
import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.support.DeployingPage;
import dev.seawall.support.Fleet;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Servers;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a lock does for its callers, on one Redis. */
class LockTest {
    private static final String KEY = "seawall::lock:stock";
    private static final Duration WAIT = ofSeconds(10);

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void theHoldingThreadMayEnterAgainAndOthersMayNot() {
        SeawallLock lock = stock(fleet.node());
        SeawallLock elsewhere = stock(fleet.node());

        try (HeldLock outer = lock.acquire(WAIT)) {
            HeldLock inner = lock.tryAcquire().orElseThrow();
            assertThat(inner.fencingToken()).isEqualTo(outer.fencingToken());
            inner.close();
            inner.close();

            assertThat(inner.isHeld()).isFalse();
            assertThat(outer.isHeld()).isTrue();
            assertThat(fleet.call(lock::tryAcquire).join()).isEmpty();
            assertThat(elsewhere.tryAcquire()).isEmpty();
            assertThatThrownBy(() -> elsewhere.acquire(ofMillis(100)))
                    .isInstanceOf(SeawallLock.NotAcquiredException.class)
                    .hasMessageContaining("lock 'stock'");
            await().until(() -> placesInLine() == 0);
        }
        assertThat(elsewhere.tryAcquire()).hasValueSatisfying(HeldLock::close);
    }

    @Test
    void acquiringAndReleasingAreOneCommandEach() {
        SeawallLock lock = stock(fleet.node());
        long before = reads();

        for (int i = 0; i < 100; i++) {
            lock.acquire(WAIT).close();
        }

        // Each script reads the key once. A hold that the machine delays is also checked.
        assertThat(reads() - before).isBetween(200L, 210L);
    }

    @Test
    void waitersAskOncePerNodeSleepUntilThePushAndAreServedInOrder() {
        Ticker ticker = new Ticker();
        HeldLock held = stock(fleet.node()).acquire(WAIT);
        Seawall first = fleet.node(ticker.drive(fleet.builder()));
        Seawall second = fleet.node(ticker.drive(fleet.builder()));
        List<SeawallLock> nodes = List.of(stock(first), stock(second));
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<CompletableFuture<Boolean>> calls = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            int caller = i;
            calls.add(nodes.get(i / 20).callAsync(WAIT, mine -> CompletableFuture.completedFuture(order.add(caller))));
            await().until(() -> placesInLine() == caller / 20 + 1);
        }
        ticker.advanceToHeartbeat(ofMillis(300), first, second);

        long before = reads();
        ticker.advanceToHeartbeat(ofMillis(300), first, second);
        assertThat(reads()).isEqualTo(before);

        held.close();
        calls.forEach(CompletableFuture::join);
        assertThat(order.get(0)).isZero();
        assertThat(order).filteredOn(caller -> caller < 20).hasSize(20).isSorted();
        assertThat(order).filteredOn(caller -> caller >= 20).hasSize(20).isSorted();
    }

    @Test
    void aBusyNodeStarvesNoOther() {
        SeawallLock greedy = stock(fleet.node());
        SeawallLock modest = stock(fleet.node());
        AtomicBoolean served = new AtomicBoolean();
        AtomicInteger overtakes = new AtomicInteger();
        HeldLock first = greedy.acquireAsync(WAIT).join();
        List<CompletableFuture<Void>> loops = IntStream.range(0, 4)
                .mapToObj(thread -> fleet.run(() -> {
                    while (!served.get()) {
                        greedy.run(WAIT, held -> overtakes.addAndGet(served.get() ? 0 : 1));
                    }
                }))
                .toList();
        CompletableFuture<Void> once = fleet.run(() -> modest.run(WAIT, held -> served.set(true)));
        await().until(() -> placesInLine() == 1);
        first.close();
        once.join();
        loops.forEach(CompletableFuture::join);

        assertThat(overtakes).hasValueLessThan(32);
    }

    @Test
    void aTurnHandsOutNoMoreTokensThanWereSetAsideForIt() {
        Seawall.Builder builder = fleet.builder();
        Internals.withTicker(builder, () -> 0);
        Seawall node = fleet.node(builder);
        // With the clock behind the token, only the tokens that are set aside keep turns apart.
        fleet.redis().call("SET", KEY, "1 - 4000000000000000 0 [] []");
        List<Long> tokens = new CopyOnWriteArrayList<>();

        HeldLock first = stock(node).acquireAsync(WAIT).join();
        List<CompletableFuture<Boolean>> calls = IntStream.range(0, 100)
                .mapToObj(i -> stock(node)
                        .callAsync(WAIT, held -> CompletableFuture.completedFuture(tokens.add(held.fencingToken()))))
                .toList();
        first.close();
        calls.forEach(CompletableFuture::join);
        tokens.add(stock(node).call(WAIT, HeldLock::fencingToken));

        assertThat(tokens).isSorted().doesNotHaveDuplicates().allMatch(token -> token > 4_000_000_000_000_000L);
        assertThat((Long) fleet.redis().call("PTTL", KEY))
                .as("kept until the clock has caught up")
                .isGreaterThan(Duration.ofDays(365).toMillis());
    }

    @Test
    void aLockThatRedisLostIsNotPassedOn() {
        Seawall.Builder builder = fleet.builder();
        Internals.withTicker(builder, () -> 0);
        SeawallLock lock = stock(fleet.node(builder));
        HeldLock held = lock.acquireAsync(WAIT).join();
        CompletableFuture<HeldLock> next = lock.acquireAsync(WAIT);

        fleet.redis().call("DEL", KEY);
        HeldLock usurper = stock(fleet.node()).acquire(WAIT);

        assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class);
        await().until(() -> placesInLine() == 1 || next.isDone());
        assertThat(next).isNotDone();
        usurper.close();
        assertThat(next.join().fencingToken()).isGreaterThan(usurper.fencingToken());
        next.join().close();
    }

    @Test
    void aReleaseBetweenTheRefusalAndTheWatchIsNotMissed() {
        HeldLock held = stock(fleet.node()).acquire(WAIT);
        FaultProxy link = fleet.link();
        Seawall waiter = fleet.node(Seawall.builder().redis(link.uri()).redisTimeout(WAIT));
        link.holdReplies();
        CompletableFuture<HeldLock> next = stock(waiter).acquireAsync(WAIT);
        await().until(() -> placesInLine() == 1);

        held.close();
        link.restore();

        next.join().close();
    }

    @Test
    void aWaiterThatDiedIsPassedOver() {
        HeldLock held = stock(fleet.node()).acquire(WAIT);
        FaultProxy link = fleet.link();
        CompletableFuture<HeldLock> dead = stock(fleet.node(link)).acquireAsync(WAIT);
        await().until(() -> placesInLine() == 1);
        link.refuse();
        SeawallLock lock = stock(fleet.node());

        held.close();

        assertThat(lock.tryAcquire()).as("a try does not jump the line").isEmpty();
        lock.acquire(ofSeconds(3)).close();
        dead.cancel(false);
    }

    @Test
    void aPausedHolderKnowsByItsOwnClockAndALateRenewalDoesNotReviveIt() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall node =
                fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).redisTimeout(WAIT)));
        HeldLock held = node.lock("stock").withLease(ofSeconds(100)).acquire(WAIT);
        Object granted = fleet.redis().call("GET", KEY);
        // A renewal in the millisecond of the grant would leave the key as it is.
        Fleet.letRedisClockRun(ofMillis(2));
        link.holdReplies();
        ticker.advance(ofSeconds(50));
        await().until(() -> !fleet.redis().call("GET", KEY).equals(granted));

        assertThat(held.isHeld()).isTrue();
        ticker.advance(ofSeconds(40));
        assertThat(held.isHeld()).isFalse();

        link.restore();
        node.counter("round trip").get();
        assertThat(held.isHeld()).isFalse();
        CompletableFuture<Void> toldLate = new CompletableFuture<>();
        held.onLoss(() -> toldLate.complete(null));
        assertThat(toldLate).succeedsWithin(WAIT);
        assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class);
    }

    @Test
    void aHolderIsToldOfItsLossWhileWorkBlocksEveryWorker() {
        Seawall node = fleet.node();
        HeldLock held = stock(node).acquire(WAIT);
        CompletableFuture<Void> told = new CompletableFuture<>();
        held.onLoss(() -> told.complete(null));
        int workers = Math.max(4, Runtime.getRuntime().availableProcessors());
        Semaphore database = new Semaphore(0);
        List<CompletableFuture<Boolean>> calls = IntStream.range(0, workers)
                .mapToObj(i -> node.lock("job:" + i).callAsync(WAIT, mine -> {
                    database.acquireUninterruptibly();
                    return CompletableFuture.completedFuture(true);
                }))
                .toList();
        try {
            await().until(() -> database.getQueueLength() == workers);
            fleet.redis().call("DEL", KEY);

            assertThat(told).succeedsWithin(ofSeconds(3));
        } finally {
            database.release(workers);
        }
        calls.forEach(CompletableFuture::join);
    }

    @Test
    void aListenerDoesNotOutlastTheClose() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        HeldLock held = stock(node).acquire(WAIT);
        AtomicBoolean told = new AtomicBoolean();
        held.onLoss(() -> {
            await().until(() -> node.stats().activeLocks() == 0);
            ticker.advanceToHeartbeat(ofMillis(250), node);
            told.set(true);
        });
        fleet.redis().call("DEL", KEY);

        assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class);

        assertThat(told).as("an interrupt would hit the thread's next task").isTrue();
    }

    @Test
    void aListenerMayCloseItsOwnLock() {
        HeldLock held = stock(fleet.node()).acquire(WAIT);
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        held.onLoss(() -> thrown.complete(catchThrowable(held::close)));

        fleet.redis().call("DEL", KEY);

        assertThat(thrown).succeedsWithin(WAIT).isInstanceOf(HeldLock.LostException.class);
    }

    @Test
    void aMaximumHoldEndsTheRenewals() {
        HeldLock held = fleet.node()
                .lock("stock")
                .withLease(ofMillis(800))
                .withMaxHold(ofMillis(1200))
                .acquire(WAIT);
        long begun = System.nanoTime();

        stock(fleet.node()).run(WAIT, next -> assertThat(held.isHeld()).isFalse());

        assertThat(Duration.ofNanos(System.nanoTime() - begun)).isGreaterThan(ofMillis(900));
        assertThatThrownBy(held::close).hasMessageContaining("maximum hold");
    }

    @Test
    void aThreadThatEndsWithoutReleasingIsADeadHolder() throws InterruptedException {
        Seawall node = fleet.node();
        Thread careless =
                new Thread(() -> node.lock("stock").withLease(ofMillis(500)).acquire(WAIT));
        careless.start();
        careless.join();

        assertThat(stock(node).tryAcquire()).isEmpty();
        stock(node).acquire(ofSeconds(3)).close();
    }

    @Test
    void interruptsAndCancellationsAtAnyMomentLeaveNoOrphan() throws InterruptedException {
        SeawallLock lock = stock(fleet.node());
        AtomicBoolean done = new AtomicBoolean();
        Thread caller = new Thread(() -> {
            while (!done.get()) {
                try {
                    lock.acquire(WAIT).close();
                } catch (SeawallLock.NotAcquiredException interrupted) {
                    Thread.interrupted();
                }
            }
        });
        caller.start();
        Random random = new Random(5);
        for (int i = 0; i < 2000; i++) {
            LockSupport.parkNanos(random.nextInt(300_000));
            caller.interrupt();
        }
        done.set(true);
        caller.join();
        for (int i = 0; i < 1000; i++) {
            CompletableFuture<HeldLock> held = lock.acquireAsync(WAIT);
            LockSupport.parkNanos(random.nextInt(300_000));
            if (!held.cancel(false)) {
                held.join().close();
            }
        }

        stock(fleet.node()).acquire(ofSeconds(3)).close();
    }

    @Test
    void aGrantThatComesBetweenAnInterruptAndItsHandlingIsReleased() throws InterruptedException {
        Seawall node = fleet.node();
        SeawallLock elsewhere = stock(fleet.node());
        HeldLock first = elsewhere.acquire(WAIT);
        Thread caller = new Thread(() -> assertThatThrownBy(() -> stock(node).acquire(WAIT))) {
            /** The caller sets its flag again after it has woken, and before it leaves the line. */
            @Override
            public void interrupt() {
                if (equals(currentThread())) {
                    first.close();
                    await().until(() -> placesInLine() == 0);
                    node.counter("round trip").get();
                }
                super.interrupt();
            }
        };
        caller.start();
        await().until(() -> placesInLine() == 1);

        caller.interrupt();
        caller.join();

        assertThat(first.isHeld()).isFalse();
        elsewhere.acquire(ofSeconds(3)).close();
    }

    @Test
    void workThatThrowsReleasesAndWorkThatGoesOnKeepsTheLock() {
        SeawallLock lock = stock(fleet.node());
        assertThatThrownBy(() -> lock.call(WAIT, held -> {
                    throw new IOException("disk");
                }))
                .isInstanceOf(IOException.class);
        assertThat(lock.callAsync(ZERO, held -> CompletableFuture.failedFuture(new IOException("disk"))))
                .failsWithin(WAIT)
                .withThrowableThat()
                .withCauseInstanceOf(IOException.class);

        CompletableFuture<String> saving = new CompletableFuture<>();
        assertThat((Object) lock.call(ZERO, held -> saving)).isSameAs(saving);
        assertThat(lock.tryAcquire()).isEmpty();
        saving.complete("saved");

        assertThat(lock.callAsync(WAIT, held -> {
                    fleet.redis().call("DEL", KEY);
                    return saving;
                }))
                .failsWithin(WAIT)
                .withThrowableThat()
                .withCauseInstanceOf(HeldLock.LostException.class);
    }

    @Test
    void workThatReturnsAMinimalStageLeavesNoOrphan() {
        SeawallLock lock = stock(fleet.node());
        SeawallLock elsewhere = stock(fleet.node());
        CompletableFuture<String> saving = new CompletableFuture<>();

        var unused = lock.call(WAIT, held -> saving.minimalCompletionStage());

        assertThat(elsewhere.tryAcquire()).isEmpty();
        saving.complete("saved");
        elsewhere.acquire(WAIT).close();
    }

    @Test
    void aFailingTransactionHookLeavesNoOrphanBehindAStage() {
        SeawallLock lock = stock(fleet.node(fleet.builder().transactions(() -> {
            throw new IllegalStateException("no context");
        })));

        assertThatThrownBy(() -> lock.call(WAIT, held -> new CompletableFuture<>()))
                .hasMessage("no context");

        stock(fleet.node()).acquire(ofSeconds(3)).close();
    }

    @Test
    void aLossIsReportedBeforeTheCommitIfItIsKnownAndOtherwiseAfterIt() {
        OpenTransaction transaction = new OpenTransaction();
        SeawallLock lock = stock(fleet.node(fleet.builder().transactions(transaction)));

        transaction.begin();
        HeldLock held = lock.acquire(WAIT);
        fleet.redis().call("DEL", KEY);
        await().until(() -> !held.isHeld());
        assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class);
        transaction.end(false);

        transaction.begin();
        lock.acquire(WAIT).close();
        fleet.redis().call("DEL", KEY);
        assertThatThrownBy(() -> transaction.end(true)).isInstanceOf(HeldLock.LostException.class);
    }

    @Test
    void locksAreTakenTogetherOrNotAtAll() {
        Seawall node = fleet.node();
        Seawall other = fleet.node();
        SeawallLock both = node.locks(List.of("stock", "account:7", "stock"));

        try (HeldLock blocking = stock(other).acquire(WAIT)) {
            assertThat(both.tryAcquire()).isEmpty();
            assertThat(other.lock("account:7").tryAcquire()).hasValueSatisfying(HeldLock::close);

            CompletableFuture<HeldLock> waiting = both.acquireAsync(WAIT);
            await().until(() -> placesInLine() == 1);
            fleet.redis().call("DEL", "seawall::lock:account:7");
            await().until(() -> node.stats().activeLocks() == 1);
            blocking.close();

            try (HeldLock held = waiting.join()) {
                assertThat(held.isHeld()).isTrue();
                assertThat(held.fencingToken("stock")).isGreaterThan(blocking.fencingToken());
                assertThatThrownBy(held::fencingToken).hasMessageContaining("fencingToken(name)");
                assertThatThrownBy(() -> held.fencingToken("other")).isInstanceOf(IllegalArgumentException.class);
            }
        }
    }

    @Test
    void tokensGrowAcrossARestartFromAnOldSnapshot() {
        Seawall node = fleet.node();
        stock(node).acquire(WAIT).close();
        fleet.redis().call("SAVE");
        HeldLock held = stock(node).acquire(WAIT);

        fleet.redis().restart();
        awaitRedis(node);

        await().until(() -> !held.isHeld());
        assertThat((long) stock(node).call(WAIT, HeldLock::fencingToken)).isGreaterThan(held.fencingToken());
    }

    @Test
    void closingANodeTurnsWaitersAwayAndFreesNoLockThatIsInUse() {
        Seawall node = fleet.node();
        Seawall other = fleet.node();
        HeldLock finishing = node.lock("brief").acquire(WAIT);
        HeldLock working = stock(node).acquire(WAIT);
        CompletableFuture<Void> told = new CompletableFuture<>();
        working.onLoss(() -> told.complete(null));
        CompletableFuture<HeldLock> waiter = stock(node).acquireAsync(WAIT);

        CompletableFuture<Void> closed = fleet.run(node::close);
        assertThat(waiter).failsWithin(WAIT).withThrowableThat().withCauseInstanceOf(IllegalStateException.class);
        finishing.close();
        closed.join();

        assertThat(told).isDone();
        assertThat(other.lock("brief").tryAcquire()).hasValueSatisfying(HeldLock::close);
        assertThat(stock(other).tryAcquire()).isEmpty();
        assertThatThrownBy(working::close).hasMessageContaining("instance was closed");
        assertThatThrownBy(() -> stock(node).acquire(WAIT)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void locksWorkWithFullMemoryAndWithoutTracking() {
        RedisServer plain = fleet.own(RedisServer.start("--rename-command", "HELLO", ""));
        SeawallLock lock = stock(fleet.node(plain.uri()));
        SeawallLock elsewhere = stock(fleet.node(plain.uri()));
        plain.call("CONFIG", "SET", "maxmemory", "1");

        HeldLock held = lock.acquire(WAIT);
        CompletableFuture<HeldLock> next = elsewhere.acquireAsync(WAIT);
        await().until(() -> plain.call("GET", KEY).toString().contains(" ] ["));
        held.close();

        next.join().close();
    }

    @Test
    void theManualsAclIsEnoughAndAMissingWaitIsNamed() {
        RedisServer primary = fleet.own(RedisServer.start("--repl-diskless-sync-delay", "0"));
        fleet.own(RedisServer.start("--replicaof", "127.0.0.1", "" + primary.port()));
        await().until(() -> primary.call("INFO", "replication").toString().contains("state=online"));
        Servers.admitOnlyShop(primary, DeployingPage.aclRules("Locks or atomic values, with replicas"));
        primary.call("ACL", "SETUSER", "default", "on");
        Seawall node = fleet.node(
                Seawall.builder().namespace("shop").redis("redis://shop:password@" + Servers.address(primary)));

        stock(node).acquire(WAIT).close();
        assertThat(node.atomic("price", Long.class).update(1L, price -> price + 1))
                .isEqualTo(2);
        assertThat(node.counter("sold").add(1)).isEqualTo(1);

        primary.call("ACL", "SETUSER", "shop", "-wait");
        assertThatThrownBy(() -> stock(node).acquire(WAIT)).hasMessageContaining("WAIT fails");
        assertThatThrownBy(() -> node.counter("sold").add(1)).hasMessageContaining("WAIT fails");
        assertThat(node.counter("sold").get()).isEqualTo(1);
        stock(node).withoutReplicaWait().acquire(WAIT).close();
    }

    @Test
    void badInputFailsAtOnce() {
        Seawall node = fleet.node();
        List<Runnable> calls = List.of(
                () -> node.lock(null),
                () -> node.lock(" "),
                () -> node.lock("x".repeat(201)),
                () -> node.locks(List.of()),
                () -> stock(node).withLease(ofMillis(499)),
                () -> stock(node).withMaxHold(ZERO),
                () -> stock(node).acquire(ofMillis(-1)));
        calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));

        fleet.redis().call("SET", KEY, "2 a lock of a later format");
        assertThatThrownBy(() -> stock(node).acquire(ofMinutes(5))).hasMessageContaining("format 1");
        assertThat(fleet.redis().call("GET", KEY)).isEqualTo("2 a lock of a later format");
    }

    /** With a lease longer than any wait here, so that a lock which is left behind fails the test. */
    private static SeawallLock stock(Seawall node) {
        return node.lock("stock").withLease(ofMinutes(5));
    }

    private long reads() {
        return Servers.info(fleet.redis(), "cmdstat_get");
    }

    private int placesInLine() {
        String stored = fleet.redis().call("GET", KEY).toString();
        return (stored.indexOf(']') - stored.indexOf('[')) / 17;
    }
}
