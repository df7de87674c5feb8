package dev.seawall.sql;

import static dev.seawall.sql.internal.Database.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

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

    private Shop shop;
    private Shop.Node onTomcat;
    private Shop.Node other;

    @BeforeEach
    void start() throws SQLException {
        shop = new Shop(
                MARIADB, "create table pet (id int primary key, name varchar(9))", "insert into pet values (1, 'rex')");
        DataSource pool = new DataSource();
        shop.closing(pool::close);
        pool.setDriverClassName("org.mariadb.jdbc.Driver");
        pool.setUrl(MARIADB.url());
        pool.setDefaultCatalog("shop");
        pool.setDefaultAutoCommit(false);
        pool.setInitialSize(1);
        pool.setMaxActive(1);
        onTomcat = shop.node(shop.builder(), TrackedDataSource.wrap(pool));
        other = shop.node();
        onTomcat.awaitCached(REX);
    }

    @AfterEach
    void stop() throws Exception {
        shop.close();
    }

    @Test
    void aSnapshotDoesNotPassToTheNextBorrower() throws SQLException {
        other.run(RENAME);

        onTomcat.assertFollows(REX, "[new|]");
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
        other.run("update pet set name = 'last' where id = 1");
        onTomcat.awaitCached(REX);
    }
}
