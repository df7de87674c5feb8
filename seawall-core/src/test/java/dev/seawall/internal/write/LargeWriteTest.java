package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import dev.seawall.support.TwoNodes;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Writes of many keys, which stay open for several terms of a mark. */
class LargeWriteTest {
    static final long TERM_MILLIS = 10_000;
    static final long TOMBSTONE_MILLIS = 5_000;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Ticker ticker = new Ticker();
    Seawall node;
    SeawallCache<Long, String> rows;

    @BeforeEach
    void start() {
        node = fleet.node(ticker.drive(TwoNodes.patient(fleet.builder())));
        rows = rows(node).build();
        rows.getIfPresent(0L);
    }

    /** The work on each row takes 10 ms. */
    long commandsOfAdding(int keys) {
        long before = fleet.info("total_commands_processed");
        try (WriteScope write = node.beginWrite()) {
            for (long id = 1; id <= keys; id++) {
                write.add(rows, id);
                if (id % 25 == 0) {
                    ticker.advance(ofMillis(250));
                }
            }
        }
        Fleet.awaitHeartbeat(node);
        return fleet.info("total_commands_processed") - before;
    }

    long markMillisLeft(long id) {
        return (Long) fleet.redis().call("PTTL", keyOf(id)) - TOMBSTONE_MILLIS;
    }

    @Test
    void theCommandsOfAScopeGrowWithItsKeys() {
        long few = commandsOfAdding(200);
        long many = commandsOfAdding(2_000);

        System.out.printf("Ten times the keys take %.1f times the commands%n", (double) many / few);
        assertThat(many).isLessThan(15 * few);
    }

    @Test
    void aLongMarkThatRedisLosesIsSetAgainAtTheNextRenewal() {
        try (WriteScope write = node.beginWrite()) {
            write.addAll(rows, LongStream.range(0, 200).boxed().toList());
            ticker.advanceToHeartbeat(ofSeconds(12), node);
            await().until(() -> markMillisLeft(199) > 8 * TERM_MILLIS);
            long ofNeighbour = markMillisLeft(8);

            fleet.redis().call("DEL", keyOf(7));
            Fleet.awaitHeartbeat(node);
            ticker.advance(ofSeconds(4));

            await().atMost(ofSeconds(5)).until(() -> markMillisLeft(7) > 0);
            Fleet.awaitHeartbeat(node);
            assertThat(markMillisLeft(8)).as("not renewed").isLessThanOrEqualTo(ofNeighbour);
        }
        await().until(() -> markMillisLeft(7) <= 0);
    }

    @Test
    void theMarksOfASmallWriteKeepTheirTerm() {
        try (WriteScope write = node.beginWrite()) {
            write.add(rows, 1L);
            fleet.redis().call("DEL", keyOf(1));
            ticker.advance(ofSeconds(12));

            await().until(() -> markMillisLeft(1) > 0);
            assertThat(markMillisLeft(1)).isLessThanOrEqualTo(TERM_MILLIS);
        }
    }
}
