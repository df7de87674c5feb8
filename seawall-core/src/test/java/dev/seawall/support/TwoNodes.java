package dev.seawall.support;

import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** A writer and a reader of one STRONG cache, so that a test may look for a write as soon as it has returned. */
public final class TwoNodes {
    public static final List<Long> IDS = LongStream.range(0, 60).boxed().toList();
    public static final Duration WINDOW = ofMillis(100);

    public final Table table = new Table();
    public final Seawall writerNode;
    public final Seawall readerNode;
    public final SeawallCache<Long, String> writer;
    public final SeawallCache<Long, String> reader;

    private final Fleet fleet;

    public TwoNodes(Fleet fleet, String uri) {
        this(fleet, Seawall.builder().redis(uri));
    }

    public TwoNodes(Fleet fleet, Seawall.Builder both) {
        this(fleet, both, both);
    }

    public TwoNodes(Fleet fleet, Seawall.Builder forWriter, Seawall.Builder forReader) {
        this.fleet = fleet;
        IDS.forEach(id -> table.put(id, "old"));
        writerNode = fleet.node(patient(forWriter));
        readerNode = fleet.node(patient(forReader));
        writer = cacheOn(writerNode);
        reader = cacheOn(readerNode);
        awaitInUse();
    }

    /** A busy machine must not pass for an outage where loads are counted. */
    public static Seawall.Builder patient(Seawall.Builder builder) {
        return builder.redisTimeout(ofSeconds(3)).replayWait(ofSeconds(15));
    }

    private SeawallCache<Long, String> cacheOn(Seawall node) {
        return rows(node).consistency(Consistency.STRONG).maxStaleness(WINDOW).build(table);
    }

    public void awaitInUse() {
        awaitRedis(writerNode, readerNode);
    }

    public TwoNodes warm() {
        writer.getAll(IDS);
        fleet.awaitFills();
        assertThat(loadsOf(() -> reader.getAll(IDS))).isZero();
        return this;
    }

    public void write(long id, String value) {
        writer.write(id, () -> table.put(id, value));
    }

    public int loadsOf(Runnable reads) {
        int before = table.loads();
        reads.run();
        return table.loads() - before;
    }

    /** Both nodes read what the table holds, and between them load only that many rows. */
    public void assertCurrentAfterLoading(int rows) {
        Map<Long, String> expected = IDS.stream().collect(toMap(identity(), table::row));
        int loads = loadsOf(() -> {
            assertThat(reader.getAll(IDS)).isEqualTo(expected);
            assertThat(writer.getAll(IDS)).isEqualTo(expected);
        });
        assertThat(loads).as("loads").isEqualTo(rows);
    }

    /** One load, no stale fill, and writes and clears that the other node sees. It leaves the cache warm. */
    public void assertContractHolds() {
        writer.clear();
        assertCurrentAfterLoading(IDS.size());

        write(1, "written");
        Hold overtaken = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> reader.get(1L));
        overtaken.awaitReached();
        write(1, "overtaking");
        overtaken.release();
        assertThat(slow.join()).isEqualTo("written");
        assertCurrentAfterLoading(1);

        table.put(2, "behind the cache's back");
        writer.clear();
        assertCurrentAfterLoading(IDS.size());
    }
}
