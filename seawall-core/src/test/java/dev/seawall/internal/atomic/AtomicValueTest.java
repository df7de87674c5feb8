package dev.seawall.internal.atomic;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.AtomicValue;
import dev.seawall.CodecException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.TypeToken;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What atomic values and counters do for their callers, on one Redis. */
class AtomicValueTest {
    private static final String PRICE = "seawall::atomic:price";
    private static final String STOCK = "seawall::counter:{stock}";

    record Offer(long cents) {}

    record LabelledOffer(long cents, String label) {}

    record RetypedOffer(double cents) {}

    static final class Tally {
        int count;
    }

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aValueIsSetComparedUpdatedAndDeleted() {
        AtomicValue<Long> price = fleet.node().atomic("price", Long.class);

        assertThat(price.get()).isNull();
        assertThat(price.compareAndSet(1L, 2L)).isFalse();
        assertThat(fleet.redis().call("EXISTS", PRICE)).isEqualTo(0L);
        assertThat(price.compareAndSet(null, 1L)).isTrue();
        assertThat(price.compareAndSet(null, 5L)).isFalse();
        assertThat(price.compareAndSet(1L, 2L)).isTrue();
        assertThat(price.update(10L, p -> p + 10)).isEqualTo(12);
        price.set(7L);
        assertThat(price.get()).isEqualTo(7);

        price.delete();
        assertThat(price.get()).isNull();
        assertThat((Long) fleet.redis().call("PTTL", PRICE)).isPositive();
        assertThat(price.update(10L, p -> p + 10)).isEqualTo(20);
        assertThat(fleet.redis().call("PTTL", PRICE)).isEqualTo(-1L);
    }

    @Test
    void aClassWithoutEqualsIsComparedByItsFields() {
        AtomicValue<Tally> tally = fleet.node().atomic("tally", Tally.class);
        tally.set(new Tally());
        Tally one = new Tally();
        one.count = 1;

        assertThat(tally.compareAndSet(one, one)).isFalse();
        assertThat(tally.compareAndSet(tally.get(), one)).isTrue();
    }

    @Test
    void anUpdateThatIsOvertakenRunsAgainOnAFreshCopy() {
        TypeToken<List<String>> type = new TypeToken<>() {};
        AtomicValue<List<String>> names = fleet.node().atomic("names", type);
        AtomicValue<List<String>> elsewhere = fleet.node().atomic("names", type);
        AtomicInteger runs = new AtomicInteger();

        List<String> result = names.update(new ArrayList<>(), list -> {
            if (runs.incrementAndGet() == 1) {
                elsewhere.delete();
            }
            list.add("mine");
            return list;
        });

        assertThat(runs).hasValue(2);
        assertThat(result).containsExactly("mine");
    }

    @Test
    void aSlowUpdateFinishesAmongFastOnes() {
        AtomicValue<Long> slow = fleet.node().atomic("price", Long.class);
        Seawall fastNode = fleet.node();
        AtomicValue<Long> fast = fastNode.atomic("price", Long.class);
        AtomicBoolean over = new AtomicBoolean();
        AtomicInteger fastUpdates = new AtomicInteger();
        CompletableFuture<Void> stream = fleet.run(() -> {
            while (!over.get()) {
                fast.update(0L, price -> price + 1);
                fastUpdates.incrementAndGet();
            }
        });
        await().until(() -> fastUpdates.get() > 0);
        AtomicInteger runs = new AtomicInteger();

        slow.update(0L, price -> {
            assertThat(runs.incrementAndGet()).isLessThanOrEqualTo(2);
            // Until the fast ones have overtaken this run, or are queued behind it.
            int before = fastUpdates.get();
            await().until(() ->
                    fastUpdates.get() > before + 1 || fastNode.stats().activeLocks() > 0);
            return price + 1_000_000;
        });
        over.set(true);
        stream.join();

        assertThat(slow.get()).isEqualTo(1_000_000 + fastUpdates.get());
    }

    @Test
    void aFunctionThatFailsChangesNothingAndHoldsNobodyUp() {
        AtomicValue<Long> price = fleet.node().atomic("price", Long.class);
        AtomicValue<Long> elsewhere = fleet.node().atomic("price", Long.class);

        assertThatThrownBy(() -> price.update(0L, p -> {
                    if (p == 0) {
                        elsewhere.set(Long.MAX_VALUE);
                    }
                    return Math.addExact(p, 1);
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> price.update(0L, p -> null)).hasMessageContaining("delete()");
        assertThatThrownBy(() -> price.update(0L, p -> price.update(0L, q -> q - 1)))
                .hasMessageContaining("inside its own update");

        assertThat(elsewhere.update(0L, p -> p - 1)).isEqualTo(Long.MAX_VALUE - 1);
    }

    @Test
    void versionsOfAClassShareAValueAndLoseNoField() {
        Seawall node = fleet.node();
        AtomicValue<Offer> old = node.atomic("offer", Offer.class);
        AtomicValue<LabelledOffer> labelled = node.atomic("offer", LabelledOffer.class);
        old.set(new Offer(10));

        assertThat(labelled.get()).isEqualTo(new LabelledOffer(10, null));
        labelled.update(new LabelledOffer(0, ""), offer -> new LabelledOffer(offer.cents(), "sale"));

        assertThat(old.get()).isEqualTo(new Offer(10));
        assertThatThrownBy(() -> old.update(new Offer(0), offer -> offer))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("Offer.label");
        assertThatThrownBy(() -> old.compareAndSet(new Offer(10), new Offer(11)))
                .isInstanceOf(CodecException.class);
        assertThatThrownBy(() -> node.atomic("offer", RetypedOffer.class).update(new RetypedOffer(0), offer -> offer))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("cents was stored as long and is now double");
        assertThat(labelled.get()).isEqualTo(new LabelledOffer(10, "sale"));
    }

    @Test
    void dataOutlivesAClearAndExpiresOnlyIfAsked() {
        Seawall node = fleet.node();
        node.atomic("price", Long.class).set(1L);
        node.counter("stock").add(1);
        node.cache("price", Long.class, Long.class).build(id -> id).clear();
        assertThat(List.of(PRICE, STOCK))
                .allMatch(key -> fleet.redis().call("PTTL", key).equals(-1L));

        assertThat(node.atomic("price", Long.class).withTtl(ofMinutes(1)).update(0L, p -> p + 1))
                .isEqualTo(2);
        assertThat(node.counter("stock").withTtl(ofMinutes(1)).add(1)).isEqualTo(2);
        assertThat(List.of(PRICE, STOCK, STOCK + ":receipts"))
                .allSatisfy(key ->
                        assertThat((Long) fleet.redis().call("PTTL", key)).isBetween(1L, 60_000L));
    }

    @Test
    void aRedisThatMayEvictThemIsRefusedUnlessThatIsAccepted() {
        Ticker ticker = new Ticker();
        fleet.redis().call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        AtomicValue<Long> price = node.atomic("price", Long.class);
        price.set(1L);

        fleet.redis().call("CONFIG", "SET", "maxmemory", "100mb");
        ticker.advance(ofSeconds(3));
        assertThatThrownBy(() -> price.set(2L)).hasMessageContaining("allowingEviction()");
        assertThatThrownBy(price::get).hasMessageContaining("allkeys");
        assertThatThrownBy(() -> node.counter("stock").add(1)).hasMessageContaining("allkeys");
        assertThat(price.allowingEviction().update(0L, p -> p + 1)).isEqualTo(2);

        fleet.redis().call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
        ticker.advance(ofSeconds(3));
        assertThat(price.get()).isEqualTo(2);
    }

    @Test
    void aFullRedisRefusesChangesWhole() {
        Seawall node = fleet.node();
        AtomicValue<Long> price = node.atomic("price", Long.class);
        price.set(1L);
        fleet.redis().call("CONFIG", "SET", "maxmemory", "1");

        CompletableFuture<Long> added = fleet.call(() -> node.counter("stock").add(1));
        assertThatThrownBy(() -> price.set(2L))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("OOM");
        assertThatThrownBy(added::join).hasCauseInstanceOf(RedisUnavailableException.class);

        assertThat(price.get()).isEqualTo(1);
        assertThat(node.counter("stock").get()).isZero();
    }

    @Test
    void aCounterIsAPlainIntegerThatKeepsItsBounds() {
        AtomicValue.Counter stock = fleet.node().counter("stock");
        assertThat(stock.tryTake(1)).isEmpty();
        assertThat(stock.add(3)).isEqualTo(3);
        assertThat(fleet.redis().call("INCR", STOCK)).isEqualTo(4L);
        assertThat(stock.tryTake(5)).isEmpty();
        assertThat(stock.tryTake(4)).hasValue(0);

        stock.set(Long.MAX_VALUE - 1);
        assertThat(stock.add(1)).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(() -> stock.add(1)).isInstanceOf(ArithmeticException.class);
        assertThat(stock.get()).isEqualTo(Long.MAX_VALUE);

        stock.delete();
        assertThat(fleet.redis().call("EXISTS", STOCK)).isEqualTo(0L);
    }

    @Test
    void boundsAreExactOverAllOfSixtyFourBits() {
        AtomicValue.Counter counter = fleet.node().counter("stock");
        long[] edges = {Long.MIN_VALUE + 1, -(1L << 53), -10, 0, 10, 1L << 53, Long.MAX_VALUE - 1};
        Random random = new Random(5);
        for (int i = 0; i < 500; i++) {
            long[] n = random.ints(4, 0, edges.length)
                    .mapToLong(edge -> edges[edge] + random.nextInt(3) - 1)
                    .toArray();
            long min = Math.min(n[2], n[3]);
            long max = Math.max(n[2], n[3]);
            BigInteger sum = BigInteger.valueOf(n[0]).add(BigInteger.valueOf(n[1]));
            boolean fits = sum.bitLength() < 64 && sum.longValue() >= min && sum.longValue() <= max;

            counter.set(n[0]);
            assertThat(counter.tryAdd(n[1], min, max))
                    .as("%d + %d in [%d, %d]", n[0], n[1], min, max)
                    .isEqualTo(fits ? OptionalLong.of(sum.longValue()) : OptionalLong.empty());
        }
    }

    @Test
    void badInputAndForeignContentsFailAtOnceAndAreLeftAlone() {
        Seawall node = fleet.node();
        List<Runnable> calls = List.of(
                () -> node.atomic("", Long.class),
                () -> node.atomic("thread", Thread.class),
                () -> node.counter(null),
                () -> node.counter("stock").tryTake(-1),
                () -> node.counter("stock").tryAdd(1, 5, 4),
                () -> node.counter("stock").withTtl(ofMillis(0)));
        calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));

        fleet.redis().call("HSET", PRICE, "format", "2");
        fleet.redis().call("SET", STOCK, "many");
        assertThatThrownBy(() -> node.atomic("price", Long.class).set(1L)).hasMessageContaining("format 1");
        assertThatThrownBy(() -> node.counter("stock").add(1)).hasMessageContaining("other than an integer");
        assertThatThrownBy(() -> node.counter("stock").get()).hasMessageContaining("other than an integer");
        assertThat(fleet.redis().call("GET", STOCK)).isEqualTo("many");
        assertThat(fleet.redis().call("HLEN", PRICE)).isEqualTo(1L);
    }
}
