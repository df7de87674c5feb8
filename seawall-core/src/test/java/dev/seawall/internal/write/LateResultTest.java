package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SubmissionPublisher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes whose work is not over when it returns. */
class LateResultTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aResultThatWaitsForASubscriberIsRefused() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> rows = rows(node).build();

        for (Object lazy : List.of(Mono.fromCallable(() -> 1), Flux.just(1), new SubmissionPublisher<>())) {
            assertThatThrownBy(() -> rows.write(1L, () -> lazy))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("writeAsync");
        }
        assertThat(node.stats().openWrites()).isZero();
    }

    @Test
    void aWriteLastsUntilAPlainFutureIsDone() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> rows = rows(node).build();
        FutureTask<String> change = new FutureTask<>(() -> "done");

        assertThat(rows.write(1L, () -> change)).isSameAs(change);
        assertThat(rows.get(1L, id -> "old")).isEqualTo("old");
        change.run();

        await().until(() -> node.stats().openWrites() == 0);
        assertThat(rows.get(1L, id -> "new")).isEqualTo("new");
    }
}
