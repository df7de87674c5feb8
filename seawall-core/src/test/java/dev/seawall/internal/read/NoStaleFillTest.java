package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Codec;
import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The guarantee "no stale fill". The window is long here, so that it cannot hide a value that should not have been kept. */
class NoStaleFillTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    enum Change {
        WRITE,
        INVALIDATE,
        CLEAR,
        SCOPE;

        void apply(Seawall node, SeawallCache<Long, String> cache, Runnable update) {
            switch (this) {
                case WRITE -> cache.write(1L, update::run);
                case INVALIDATE -> {
                    update.run();
                    cache.invalidate(1L);
                }
                case CLEAR -> {
                    update.run();
                    cache.clear();
                }
                case SCOPE -> {
                    try (WriteScope write = node.beginWrite()) {
                        write.add(cache, 1L);
                        update.run();
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLoadThatAnotherNodeOvertookIsNotStored(Change change) {
        SeawallCache<Long, String> reader = cache(fleet.node());
        Seawall writer = fleet.node();
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> reader.get(1L));
        load.awaitReached();

        change.apply(writer, cache(writer), () -> table.put(1, "new"));
        load.release();

        assertThat(slow.join()).isEqualTo("old");
        fleet.awaitFills();
        assertThat(cache(fleet.node()).get(1L)).isEqualTo("new");
        await().until(() -> reader.get(1L).equals("new"));
    }

    @ParameterizedTest
    @EnumSource
    void aReadAfterALocalWriteDoesNotJoinTheLoadThatItOvertook(Change change) {
        assertOwnWriteIsSeen(fleet.node(), change);
    }

    @ParameterizedTest
    @EnumSource
    void norDoesItWhileRedisIsDown(Change change) {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        link.refuse();
        awaitOutage(node);

        assertOwnWriteIsSeen(node, change);
        link.restore();
    }

    @Test
    void aPlainDelStopsALoadFromBeingStored() {
        SeawallCache<Long, String> cache = cache(fleet.node());
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        fleet.redis().call("DEL", keyOf(1));
        load.release();

        assertThat(slow.join()).isEqualTo("old");
        await().until(() -> cache.stats().refusedFills() == 1 && cache.stats().localEntries() == 0);
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void nothingIsStoredWhileAWriteIsOpen() {
        SeawallCache<Long, String> writer = cache(fleet.node());
        SeawallCache<Long, String> reader = cache(fleet.node());
        SeawallCache<Long, String> witness = cache(fleet.node());

        writer.write(1L, () -> {
            assertThat(reader.get(1L)).isEqualTo("old");
            fleet.awaitFills();
            assertThat(witness.getIfPresent(1L)).isNull();
            table.put(1, "new");
        });

        await().until(() -> reader.get(1L).equals("new"));
    }

    @Test
    void aWriteWhoseMarkWasEvictedStillEvictsAtItsEnd() {
        SeawallCache<Long, String> writer = cache(fleet.node());
        SeawallCache<Long, String> reader = cache(fleet.node());

        writer.write(1L, () -> {
            fleet.redis().call("DEL", keyOf(1));
            assertThat(reader.get(1L)).isEqualTo("old");
            fleet.awaitFills();
            table.put(1, "new");
        });

        assertThat(writer.get(1L)).isEqualTo("new");
    }

    @Test
    void theMarksOfConcurrentWritersNest() {
        SeawallCache<Long, String> slow = cache(fleet.node());
        SeawallCache<Long, String> quick = cache(fleet.node());
        SeawallCache<Long, String> witness = cache(fleet.node());

        slow.write(1L, () -> {
            quick.write(1L, () -> table.put(1, "between"));
            assertThat(quick.get(1L)).isEqualTo("between");
            fleet.awaitFills();
            assertThat(witness.getIfPresent(1L)).isNull();
        });
    }

    @Test
    void aLongWriteKeepsItsMarkAlive() {
        Seawall.Builder builder = fleet.builder();
        Internals.withMarkTerm(builder, ofSeconds(1));
        SeawallCache<Long, String> writer = cache(fleet.node(builder));
        SeawallCache<Long, String> reader = cache(fleet.node());
        SeawallCache<Long, String> witness = cache(fleet.node());

        writer.write(1L, () -> {
            letRedisClockRun(ofSeconds(2));
            reader.get(1L);
            fleet.awaitFills();
            assertThat(witness.getIfPresent(1L)).isNull();
        });
    }

    @Test
    void aLoadInsideAWriteIsForItsOwnCallerOnly() {
        SeawallCache<Long, String> cache = cache(fleet.node());
        cache.get(1L);

        cache.write(1L, () -> {
            table.put(1, "uncommitted");
            table.put(2, "unannounced");
            assertThat(cache.get(1L)).isEqualTo("uncommitted");
            assertThat(cache.get(2L)).isEqualTo("unannounced");
            assertThat(fleet.call(() -> cache.getIfPresent(1L)).join()).isNull();
        });

        assertThat(cache.getIfPresent(2L)).isNull();
    }

    @Test
    void aValueIsNotInstalledAfterThePushThatInvalidatesIt() {
        Hold decoding = new Hold();
        SeawallCache<Long, String> writer =
                rows(fleet.node()).codec(new TextCodec(() -> {})).build(table);
        SeawallCache<Long, String> reader = rows(fleet.node())
                .codec(new TextCodec(decoding::stopHere))
                .maxStaleness(ofMinutes(5))
                .build(table);
        writer.get(1L);
        writer.get(2L);
        reader.get(2L);
        CompletableFuture<String> slow = fleet.call(() -> reader.get(1L));
        decoding.awaitReached();

        writer.write(1L, () -> table.put(1, "new"));
        // Its reply follows the push on the reader's connection.
        reader.get(3L);
        decoding.release();

        assertThat(slow.join()).isEqualTo("old");
        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aLoaderIsNotGivenAValueFromBeforeItsLoad() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> inner = cache(node);
        SeawallCache<Long, String> views = node.cache("views", Long.class, String.class)
                .build(id -> {
                    CompletableFuture<String> row = inner.getAsync(id);
                    table.releaseHolds();
                    return "view of " + row.join();
                });
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = inner.getAsync(1L);
        load.awaitReached();

        cache(fleet.node()).write(1L, () -> table.put(1, "new"));

        assertThat(views.get(1L)).isEqualTo("view of new");
        assertThat(slow.join()).isEqualTo("old");
    }

    @Test
    void norALocalCopyFromBeforeIt() {
        FaultProxy link = fleet.link();
        link.refuse();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> inner = cache(node);
        inner.get(1L);
        table.put(1, "new");

        assertThat(inner.get(2L, id -> "view of " + inner.get(1L))).isEqualTo("view of new");
    }

    @Test
    void aReadAfterAWriteDoesNotGetTheFailureOfTheLoadThatItOvertook() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .build(id -> Optional.ofNullable(table.load(id)).orElseThrow());
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(2L);
        load.awaitReached();

        cache.write(2L, () -> table.put(2, "inserted"));
        CompletableFuture<String> later = cache.getAsync(2L);
        load.release();

        assertThatThrownBy(slow::join).hasMessageContaining("No value present");
        assertThat(later.join()).isEqualTo("inserted");
    }

    private void assertOwnWriteIsSeen(Seawall node, Change change) {
        SeawallCache<Long, String> cache = cache(node);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        change.apply(node, cache, () -> table.put(1, "new"));
        CompletableFuture<String> later = cache.getAsync(1L);
        load.release();

        assertThat(slow.join()).isEqualTo("old");
        assertThat(later.join()).isEqualTo("new");
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    private SeawallCache<Long, String> cache(Seawall node) {
        return rows(node).maxStaleness(ofMinutes(5)).build(table);
    }

    private record TextCodec(SeawallCache.Action<InterruptedException> beforeDecode) implements Codec<String> {
        @Override
        public String format() {
            return "text/1";
        }

        @Override
        public byte[] encode(String value) {
            return value.getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes) throws IOException {
            try {
                beforeDecode.run();
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
            return new String(bytes, UTF_8);
        }
    }
}
