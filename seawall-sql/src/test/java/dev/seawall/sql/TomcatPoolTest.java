package dev.seawall.sql;

import static dev.seawall.sql.Shop.soon;
import static dev.seawall.sql.internal.Database.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.sql.internal.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.tomcat.jdbc.pool.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tomcat's pool does not end the transaction of a connection that comes back. Here it has one connection, without auto-commit. */
class TomcatPoolTest {
    private static final Sql REX = Sql.of("select name from pet where id = ?", 1);
    private static final String RENAME = "update pet set name = 'new' where id = 1";

    private final DataSource pool = new DataSource();
    private Shop shop;
    private Shop.Node onTomcat;
    private Shop.Node other;

    @BeforeEach
    void start() throws SQLException {
        shop = new Shop(
                MARIADB, "create table pet (id int primary key, name varchar(9))", "insert into pet values (1, 'rex')");
        shop.closing(pool::close);
        pool.setDriverClassName("org.mariadb.jdbc.Driver");
        pool.setUrl(MARIADB.url());
        pool.setDefaultCatalog("shop");
        pool.setDefaultAutoCommit(false);
        pool.setInitialSize(1);
        pool.setMinIdle(1);
        pool.setMaxIdle(1);
        pool.setMaxActive(1);
        onTomcat = shop.node(shop.builder(), TrackedDataSource.wrap(pool));
        other = shop.node();
        other.awaitCached(REX);
        soon().until(() -> onTomcat.source.isWatched("shop", "pet"));
    }

    @AfterEach
    void stop() throws Exception {
        shop.close();
    }

    @Test
    void aLoadFromAnEarlierBorrowersSnapshotIsNotStored() throws SQLException {
        onTomcat.load(REX, onTomcat.source);
        other.run(RENAME);

        soon().until(() -> !onTomcat.isInRedis(REX));
        onTomcat.get(REX);

        assertThat(onTomcat.isInRedis(REX)).isFalse();
        assertThat(other.get(REX)).isEqualTo("[new|]");
    }

    @Test
    void aPoolThatEndsItsTransactionsPassesNoneOn() throws SQLException {
        pool.setCommitOnReturn(true);

        onTomcat.run(RENAME);

        onTomcat.awaitCached(REX);
        assertThat(onTomcat.get(REX)).isEqualTo("[new|]");
    }

    @Test
    void aReadOfTheCatalogEndsNoChangesThatWereLeftOpen() throws SQLException {
        onTomcat.run(RENAME);

        assertThatThrownBy(onTomcat.source::refreshCatalog).hasMessageContaining("not committed");

        assertThat(onTomcat.load(REX, onTomcat.source)).isEqualTo("[new|]");
    }

    @Test
    void changesThatWereLeftOpenAreTheNextBorrowers() throws SQLException {
        onTomcat.run(RENAME);

        assertThat(onTomcat.get(REX)).isEqualTo("[new|]");
        assertThat(onTomcat.isInRedis(REX)).isFalse();

        other.awaitCached(REX);
        try (Connection connection = onTomcat.source.getConnection()) {
            connection.commit();
        }
        other.assertFollows(REX, "[new|]");
        other.awaitCached(REX);
        onTomcat.load(REX, onTomcat.source);
        assertThat(other.isInRedis(REX)).isTrue();
    }
}
