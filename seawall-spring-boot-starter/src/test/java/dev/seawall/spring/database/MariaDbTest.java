package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.MariaDbServer;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** MariaDB at its default level, REPEATABLE READ. */
class MariaDbTest {
    static MariaDbServer server;
    static Shop.Database database;

    @BeforeAll
    static void start() {
        server = MariaDbServer.start();
        database = Shop.Database.of(server).withTables();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Nested
    class WithJdbc extends TransactionCases {
        WithJdbc() {
            super(database, Shop.Jdbc.class);
        }

        @Override
        boolean keepsWhatItRead() {
            return true;
        }

        @Test
        void aTruncateDoesNotCommitBeforeTheMarkArrives() {
            use(Advice.CACHE_INSIDE);
            jdbc.execute("create table if not exists scratch (id int)");
            here.rename(insert(), "so that the script is loaded", NOTHING);
            node.awaitIdle();
            CompletableFuture<Thread> working = new CompletableFuture<>();

            link.holdReplies();
            CompletableFuture<Void> write = run(() -> here.change(id, () -> {
                node.bean(Table.class).rename(id, "new");
                working.complete(Thread.currentThread());
                new JdbcTemplate(node.bean(DataSource.class)).execute("truncate table scratch");
            }));
            try {
                await().until(() -> working.isDone() && working.join().getState() == Thread.State.WAITING);
                assertThat(jdbc.queryForObject("select name from product where id = ?", String.class, id))
                        .isEqualTo("old");
            } finally {
                link.restore();
            }
            write.join();
            assertBothNodesRead("new");
        }
    }

    @Nested
    class ForeignTransactions extends ForeignTransactionCases {
        ForeignTransactions() {
            super(MariaDbTest.database);
        }
    }

    @Nested
    class OlderViews extends OlderViewCases {
        OlderViews() {
            super(MariaDbTest.database);
        }
    }

    @Nested
    class DataSourceProxies extends DataSourceProxyCases {
        DataSourceProxies() {
            super(MariaDbTest.database);
        }
    }

    @Nested
    class WithJpa extends TransactionCases {
        WithJpa() {
            super(database, Shop.Jpa.class);
        }

        @Override
        boolean keepsWhatItRead() {
            return true;
        }
    }
}
