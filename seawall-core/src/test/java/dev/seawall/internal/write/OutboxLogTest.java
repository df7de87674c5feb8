package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Invalidation;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.StubOutbox;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a node logs about an application's own outbox. */
class OutboxLogTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void anOutboxThatKeepsFailingIsLoggedOnceASpell() {
        FlakyOutbox outbox = new FlakyOutbox();
        SeawallCache<Long, String> cache = fleet.node(fleet.builder().outbox(outbox))
                .cache("rows", Long.class, String.class)
                .build(id -> "row");

        for (boolean failing : List.of(true, true, true, false, true, true)) {
            outbox.failing = failing;
            cache.invalidate(1L);
        }

        assertThat(log.with("Neither Redis nor the outbox")).hasSize(2);
    }

    private static final class FlakyOutbox extends StubOutbox {
        volatile boolean failing;

        @Override
        public Receipt keep(List<Invalidation> invalidations) {
            return (committed, confirmed) ->
                    failing ? failedFuture(new IllegalStateException("down")) : completedFuture(null);
        }
    }
}
