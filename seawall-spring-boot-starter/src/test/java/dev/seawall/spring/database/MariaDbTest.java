package dev.seawall.spring.database;

import dev.seawall.testkit.MariaDbServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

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
