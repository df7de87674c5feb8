package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Invalidation;
import dev.seawall.KeyFilter;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeliverTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old").with(2, "old");

    @Test
    void theDeliveringNodeSeesKeysTagsAndClearsAtOnce() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> rows =
                rows(node).tags(id -> List.of("of:" + id)).build(table);
        for (int round = 0; round < 50; round++) {
            for (Invalidation stale :
                    List.of(rows.invalidationOf(1L), Invalidation.ofTag("of:1"), Invalidation.ofCache("rows"))) {
                rows.get(1L);
                table.put(1, stale + " " + round);
                node.deliver(List.of(stale)).join();
                assertThat(rows.get(1L)).isEqualTo(table.row(1));
            }
        }
    }

    @Test
    void aNodeThatDoesNotDefineTheCacheEvictsOnlyTheKeyAndAddsToItsFilter() {
        SeawallCache<Long, String> rows = rows(fleet.node())
                .keyFilter(KeyFilter.bloom(1000, 0.001, () -> Stream.of(1L, 2L)))
                .build(table);
        await().until(() -> rows.stats().keyFilterInUse());
        rows.getAll(List.of(1L, 2L));
        List.of(1L, 2L, 3L).forEach(id -> table.put(id, "new"));
        assertThat(rows.get(3L)).isNull();

        fleet.node()
                .deliver(List.of(Invalidation.ofKey("rows", "1"), Invalidation.ofKey("rows", "3")))
                .join();

        await().until(() -> "new".equals(rows.get(1L)) && "new".equals(rows.get(3L)));
        assertThat(rows.get(2L)).isEqualTo("old");
        assertThat(rows.stats().keyFilterInUse()).isTrue();
    }

    @Test
    void aTombstoneLastsAsLongAsTheCachesReadersNeed() {
        rows(fleet.node()).replicaLag(ofMinutes(1)).build(table).get(2L);

        fleet.node().deliver(List.of(Invalidation.ofKey("rows", "1"))).join();

        assertThat((Long) fleet.redis().call("PTTL", keyOf(1))).isBetween(100_000L, 120_000L);
    }

    @Test
    void withoutRedisItFailsAndKeepsNothing() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        List<Invalidation> all =
                List.of(Invalidation.ofKey("rows", "1"), Invalidation.ofTag("t"), Invalidation.ofCache("rows"));
        node.deliver(all).join();
        link.cut();
        awaitOutage(node);

        all.forEach(one -> assertThatThrownBy(node.deliver(List.of(one))::join)
                .hasCauseInstanceOf(RedisUnavailableException.class));
        assertThat(node.stats().undeliveredInvalidations()).isZero();

        link.restore();
        awaitRedis(node);
        node.deliver(all).join();
    }

    @Test
    void aTextThatNoKeyHasIsRefused() {
        Stream.of("two words", "{slot}", "x".repeat(129))
                .forEach(text -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> Invalidation.ofKey("rows", text))
                        .withMessageContaining("invalidationOf"));
        assertThatIllegalArgumentException().isThrownBy(() -> Invalidation.ofKey("rows", null));
        assertThatIllegalArgumentException().isThrownBy(() -> Invalidation.ofTag(" "));
    }
}
