package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Servers;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TagTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @Test
    void oneCallEvictsEveryEntryWithTheTagAcrossCachesAndNodes() {
        table.with(2, "old").with(3, "old");
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = tagged(node).build(table);
        SeawallCache<Long, String> sibling = node.cache("sibling", Long.class, String.class)
                .tags(id -> List.of("all", "odd"))
                .build(table);
        SeawallCache<Long, String> remote = tagged(fleet.node()).build(table);
        List<Long> ids = List.of(1L, 2L, 3L);
        Stream.of(cache, sibling, remote).forEach(each -> each.getAll(ids));
        ids.forEach(id -> table.put(id, "new"));

        node.invalidateTag("odd");

        assertThat(cache.getAll(ids).values()).containsExactly("new", "old", "new");
        assertThat(sibling.get(2L)).isEqualTo("new");
        await().until(() -> List.copyOf(remote.getAll(ids).values()).equals(List.of("new", "old", "new")));
    }

    @Test
    void taggedEntriesAreLoadedOnceAndHitLocally() {
        List<SeawallCache<Long, String>> caches = Stream.generate(
                        () -> tagged(fleet.node()).build(table))
                .limit(3)
                .toList();

        caches.stream().map(cache -> cache.getAsync(1L)).toList().forEach(CompletableFuture::join);

        assertThat(caches)
                .allSatisfy(cache -> await().until(
                                () -> cache.get(1L) != null && cache.stats().localHits() > 0));
        assertThat(table.loads()).isOne();
        await().until(() -> (Long) fleet.redis().call("PTTL", "seawall::tag:odd") > 600_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoadThatATagOvertookIsNotServed(boolean redisIsUp) {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = tagged(node).build(table);
        if (!redisIsUp) {
            link.refuse();
        }
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        node.invalidateTag("odd");
        CompletableFuture<String> later = cache.getAsync(1L);
        load.release();

        assertThat(List.of(slow.join(), later.join(), cache.get(1L))).containsExactly("old", "new", "new");
        link.restore();
    }

    @Test
    void aStrongTagIsSeenByACutOffNodeEvenIfItsWriterHasNoCache() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> reader = tagged(fleet.node(link))
                .consistency(Consistency.STRONG)
                .maxStaleness(ofMillis(400))
                .build(table);
        await().until(() -> reader.get(1L) != null && reader.stats().localHits() > 0);
        Ticker ticker = new Ticker();
        Seawall writer = fleet.node(ticker.drive(fleet.builder()));
        ticker.advanceToHeartbeat(ofMillis(100), writer);

        link.cut();
        table.put(1, "new");
        writer.invalidateTag("odd");

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aTagInvalidatedInAnOutageIsReplayed() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache =
                tagged(node).consistency(Consistency.STRONG).build(table);
        cache.get(1L);
        link.refuse();
        table.put(1, "new");

        assertThatThrownBy(() -> node.invalidateTag("odd")).isInstanceOf(WriteNotConfirmedException.class);
        link.restore();
        awaitRedis(node);

        assertThat(tagged(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aLostTagDoesNotBringItsEntriesBack() {
        Seawall node = fleet.node();
        tagged(node).build(table).get(1L);
        table.put(1, "new");
        node.invalidateTag("odd");

        fleet.redis().call("DEL", "seawall::tag:odd");

        assertThat(tagged(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aTagInAScopeIsSeenByItsOwnThreadAndInvalidatedAtTheEnd() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = tagged(node).build(table);
        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 0);

        try (WriteScope write = node.beginWrite()) {
            write.addTag("odd");
            assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
            fleet.awaitFills();
            table.put(1, "new");
            assertThat(cache.get(1L)).isEqualTo("new");
            assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
        }

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aReplicaIsNotStoredSoonAfterItsTag() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = tagged(node).replicaLag(ofMinutes(1)).build(table);

        node.invalidateTag("odd");
        cache.get(1L);

        await().until(() -> cache.stats().refusedFills() == 1);
    }

    @Test
    void nodesThatTagAKeyDifferentlyDoNotEvictEachOther() {
        Seawall withTags = fleet.node();
        Seawall without = fleet.node();
        tagged(withTags).build(table).get(1L);
        Fleet.awaitHeartbeat(withTags);
        rows(without).build(table).get(1L);
        Fleet.awaitHeartbeat(without);

        assertThat(tagged(fleet.node()).build().getIfPresent(1L)).isEqualTo("old");
        assertThat(rows(fleet.node()).build().getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void badTagsAreRefused() {
        Seawall node = fleet.node();

        assertThatThrownBy(() -> node.invalidateTag("")).hasMessageContaining("tag is empty");
        assertThatThrownBy(() -> rows(node).tags(id -> null).build(table).get(1L))
                .hasMessageContaining("returned null");
    }

    @Test
    void anEntryIsNoFresherThanItsTagOnAnotherShard() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, 0));
        Function<String, RedisServer> owner = key -> cluster.ownerOf(cluster.slotOf(key));
        List<RedisServer> others = List.of(owner.apply(keyOf(1)), owner.apply("seawall::generations"));
        String tag = IntStream.range(0, 100)
                .mapToObj(i -> "t" + i)
                .filter(name -> !others.contains(owner.apply("seawall::tag:" + name)))
                .findFirst()
                .orElseThrow();
        FaultNetwork network = fleet.own(new FaultNetwork());
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> reader = rows(fleet.node(
                        ticker.drive(Servers.through(network, fleet).redis(cluster.uri()))))
                .tags(id -> List.of(tag))
                .build(table);
        Seawall writer = fleet.node(cluster.uri());
        await().until(() -> reader.get(1L) != null && reader.stats().localHits() > 20);

        network.proxy(owner.apply("seawall::tag:" + tag).port()).cut();
        table.put(1, "new");
        writer.invalidateTag(tag);
        ticker.advance(ofSeconds(1));

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    private static SeawallCache.Builder<Long, String> tagged(Seawall node) {
        return rows(node).maxStaleness(ofMinutes(5)).tags(id -> Set.of("all", id % 2 == 0 ? "even" : "odd"));
    }
}
