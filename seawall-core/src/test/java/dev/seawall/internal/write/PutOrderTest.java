package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A put that follows a write is stored, and one that a write overtook is not, however little time lies between them. */
class PutOrderTest {
    static final int ROUNDS = 100;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    FaultProxy link;
    Seawall node;
    SeawallCache<Long, String> rows;
    SeawallCache<Long, String> elsewhere;

    @BeforeEach
    void start() {
        link = fleet.link();
        node = fleet.node(TwoNodes.patient(Seawall.builder().redis(link.uri())));
        rows = rows(node).build();
        elsewhere = rows(fleet.node(TwoNodes.patient(fleet.builder()))).build();
        elsewhere.getIfPresent(2L);
        Fleet.awaitHeartbeat(node);
    }

    long storedBy(Consumer<String> round) {
        return IntStream.range(0, ROUNDS)
                .mapToObj(i -> "value " + i)
                .filter(value -> {
                    round.accept(value);
                    return value.equals(rows.getIfPresent(1L));
                })
                .count();
    }

    CompletableFuture<Void> put(WriteScope write, String value) {
        return write.reserve(rows, 1L).put(rows, 1L, value).closeAsync();
    }

    @Test
    void aPutJustAfterAnotherNodesClearIsStored() {
        assertThat(storedBy(value -> {
                    elsewhere.clear();
                    put(node.beginWrite(), value).join();
                    // The first read waits for the end, and the second is under the new generation for certain.
                    rows.getIfPresent(1L);
                    assertThat(elsewhere.getIfPresent(1L)).isEqualTo(value);
                }))
                .isEqualTo(ROUNDS);
    }

    @Test
    void anAsynchronousPutJustAfterItsNodesEvictionWriteOrPutIsStored() {
        assertThat(storedBy(value -> {
                    rows.invalidate(1L);
                    put(node.beginAsyncWrite(), value).join();
                }))
                .isEqualTo(ROUNDS);
        assertThat(storedBy(value -> {
                    rows.write(1L, () -> {});
                    put(node.beginAsyncWrite(), value).join();
                }))
                .isEqualTo(ROUNDS);
        assertThat(storedBy(value -> put(node.beginAsyncWrite(), value).join())).isEqualTo(ROUNDS);
    }

    @Test
    void aPutThatAnEvictionOvertookIsNotStored() {
        for (SeawallCache<Long, String> evictor : List.of(rows, elsewhere)) {
            assertThat(storedBy(value -> {
                        rows.invalidate(1L);
                        WriteScope write = node.beginAsyncWrite();
                        evictor.invalidate(1L);
                        put(write, value).join();
                    }))
                    .isZero();
        }
    }

    @Test
    void aLateEndOfItsOwnNodeDoesNotHideAnEvictionThatOvertookAPut() {
        rows.write(1L, link::cut);
        WriteScope write = node.beginAsyncWrite();
        fleet.redis().call("DEL", Fleet.keyOf(1));
        elsewhere.invalidate(1L);
        link.restore();
        put(write, "older").join();

        assertThat(rows.getIfPresent(1L)).isNull();
    }

    @Test
    void anEarlierEvictionDoesNotHideAClearThatOvertookAPut() {
        assertThat(storedBy(value -> {
                    rows.invalidate(1L);
                    WriteScope write = node.beginAsyncWrite();
                    elsewhere.clear();
                    put(write, value).join();
                }))
                .isZero();
    }
}
