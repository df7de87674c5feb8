package dev.seawall.upgrade;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node of 0.1.0 beside one whose loader names tags. */
class MixedValueTagsTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old");
    private Peer old;
    private Seawall node;
    private SeawallCache<Long, String> cache;

    @BeforeEach
    void start() {
        old = fleet.own(OldRelease.start(fleet.redis().uri()));
        await().until(old::usingRedis);
        node = fleet.node();
        cache = rows(node).maxStaleness(ofMinutes(5)).build(id -> {
            node.currentLoad().addTags(List.of("shop"));
            return table.load(id);
        });
    }

    @Test
    void theOldNodeNeverAcceptsAValueWhoseTagsItCannotCheck() {
        cache.get(1L);
        fleet.awaitFills();
        table.put(1, "new");
        node.invalidateTag("shop");

        assertThat(old.cache("rows", Long.class, String.class)
                        .build(table::load)
                        .get(1L))
                .isEqualTo("new");
    }

    @Test
    void whatTheOldNodeStoredWithoutItsTagsIsDroppedOnceTagsAreMet() {
        table.with(2, "old").put(3, "old");
        var ofOld = old.cache("rows", Long.class, String.class).build(table::load);
        ofOld.get(1L);
        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 0);
        cache.get(2L);
        ofOld.get(3L);
        table.with(1, "new").put(3, "new");

        node.invalidateTag("shop");

        assertThat(cache.get(3L)).isEqualTo("new");
        await().until(() -> cache.get(1L).equals("new"));
    }

    @Test
    void theOldNodeSeesAMarkedWriteOfATag() {
        var ofOld = old.cache("keyed", Long.class, String.class)
                .maxStaleness(ofMinutes(5))
                .tagged("shop")
                .build(table::load);
        ofOld.get(1L);

        try (WriteScope write = node.beginWrite()) {
            write.addTag("shop");
            await().until(() -> ofOld.get(1L).equals("old") && table.loads() > 1);
            table.put(1, "new");
        }

        await().until(() -> ofOld.get(1L).equals("new"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOldNodesWritesOfATagAreSeenDuringALoadAndAfterIt(boolean tagIsEvicted) {
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();
        table.put(1, "new");
        old.invalidateTag("shop");
        if (tagIsEvicted) {
            fleet.redis().call("DEL", "seawall::tag:shop");
        }
        load.release();

        assertThat(List.of(slow.join(), cache.get(1L))).containsExactly("old", "new");

        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 0);
        table.put(1, "newer");
        old.invalidateTag("shop");

        await().until(() -> cache.get(1L).equals("newer"));
    }
}
