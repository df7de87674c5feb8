package dev.seawall.upgrade;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.MemoryOutbox;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node of 0.1.0 logs none of its writes, so beside it the outbox must vouch for nothing. */
class MixedFleetOutageTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();
    private final MemoryOutbox outbox = new MemoryOutbox();
    private final Table table = new Table().with(1, "old");
    private FaultProxy link;
    private Seawall reader;
    private SeawallCache<Long, String> rows;

    @BeforeEach
    void start() {
        link = fleet.link();
        reader = fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).outbox(outbox)));
        rows = rows(reader).build(table);
        rows.get(1L);
        fleet.awaitFills();
    }

    /** One test, since the old node takes seconds to start. */
    @Test
    void anOldNodeEndsTheCoverWhetherTheReaderHearsOfItFromOthersOrFromRedis() {
        Seawall connected = fleet.node(fleet.builder().outbox(outbox));
        link.refuse();
        ticker.advanceUntil(ofMillis(100), () -> reader.stats().coveringOutage());
        Peer old = fleet.own(OldRelease.start(fleet.redis().uri()));
        await().until(old::usingRedis);
        Peer.Cache<Long, String> written =
                old.cache("rows", Long.class, String.class).build(table::load);
        await().until(() -> !outbox.rows.isEmpty());

        assertThatTheReaderSees("new", written);

        connected.close();
        link.restore();
        ticker.advanceUntil(ofMillis(100), () -> reader.stats().usingRedis());
        ticker.advanceToHeartbeat(ofSeconds(6), reader);
        assertThat(rows.get(1L)).isEqualTo("new");
        fleet.awaitFills();
        link.refuse();
        awaitOutage(reader);
        outbox.rows.clear();

        assertThatTheReaderSees("newer", written);
        await().until(() -> !log.with("a node without coverOutages was live").isEmpty());
    }

    private void assertThatTheReaderSees(String value, Peer.Cache<Long, String> written) {
        written.write(1L, () -> table.put(1, value));
        ticker.advance(ofMillis(1100));

        assertThat(rows.get(1L)).isEqualTo(value);
        assertThat(reader.stats().coveringOutage()).isFalse();
    }
}
