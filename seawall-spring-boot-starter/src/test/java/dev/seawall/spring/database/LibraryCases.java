package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.call;
import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.Callers.run;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.spring.Node;
import dev.seawall.testkit.RedisServer;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two nodes of {@link Libraries}, and a new row for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LibraryCases {
    private static final AtomicLong ids = new AtomicLong(1_000_000);

    final RedisServer redis = RedisServer.start();
    final Shop.Database database;
    final Node node;
    final Node otherNode;
    final Libraries.Cached here;
    final Libraries.Cached there;
    final Libraries.Scopes scopes;
    final Libraries.Names names;

    /** Always on a connection of its own, on the other node. */
    final Table.OverJdbc committed;

    long id;

    LibraryCases(Shop.Database database) {
        this.database = database;
        node = Libraries.start(redis.uri(), database);
        otherNode = Libraries.start(redis.uri(), database);
        here = node.bean(Libraries.Cached.class);
        there = otherNode.bean(Libraries.Cached.class);
        scopes = node.bean(Libraries.Scopes.class);
        names = node.bean(Libraries.Names.class);
        committed = new Table.OverJdbc(new JdbcTemplate(Runner.pool(otherNode, "hikari")));
    }

    @BeforeEach
    void newRow() {
        id = ids.incrementAndGet();
        committed.jdbc().update("insert into product values (?, 'old')", id);
    }

    @AfterEach
    void nothingIsLeft() {
        node.awaitIdle();
        otherNode.awaitIdle();
    }

    @AfterAll
    void stop() {
        node.close();
        otherNode.close();
        redis.close();
    }

    String readThrough(Table table) {
        return here.read(id, () -> table.name(id));
    }

    /** Reads as a request on the other node would. */
    String readAside() {
        return call(() -> there.read(id, () -> committed.name(id))).join();
    }

    void renameAside(String name) {
        run(() -> there.evict(id, () -> committed.rename(id, name))).join();
        otherNode.awaitSent("products");
    }

    void assertBothNodesRead(String name) {
        await().atMost(ofSeconds(3)).until(this::readAside, name::equals);
        await().atMost(ofSeconds(3)).until(() -> readThrough(committed), name::equals);
    }

    /** Nobody waits for a fill or for the end of a write, so this waits for both, and for the pushes that they cause. */
    void assertNotStored() {
        await().until(() -> node.stats().heldLeases() == 0);
        node.awaitSent("products");
        otherNode.awaitSent("products");
        assertThat(node.cache("products").get(id)).isNull();
        assertThat(otherNode.cache("products").get(id)).isNull();
    }

    /** The first load through a snapshot is provisional. */
    void assertComesToBeStored(Runnable read) {
        await().atMost(ofSeconds(5)).until(() -> {
            read.run();
            letRedisClockRun(ofMillis(20));
            return otherNode.cache("products").get(id) != null;
        });
    }
}
