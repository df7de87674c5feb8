package dev.seawall.sql.internal.jdbc;

import static dev.seawall.sql.internal.Database.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.sql.internal.Database;
import java.sql.Connection;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BusySessionsTest {
    @ParameterizedTest
    @EnumSource(Database.class)
    void aSessionIsBusyWhileItsStatementWaitsForALock(Database database) throws Exception {
        try (Connection direct = database.fresh();
                HikariDataSource pool = new HikariDataSource()) {
            run(direct, "create table pet (id int primary key, age int)", "insert into pet values (1, 1)");
            pool.setJdbcUrl(
                    database == Database.H2 ? direct.getMetaData().getURL() + ";LOCK_TIMEOUT=60000" : database.url());
            pool.setCatalog(database == Database.MARIADB ? "shop" : null);
            pool.setMinimumIdle(0);
            if (database == Database.POSTGRESQL) {
                run(direct, "create role clerk", "grant usage on schema public to clerk", "grant all on pet to clerk");
                pool.setConnectionInitSql("set role clerk");
            }
            BusySessions sessions = new BusySessions(new OwnConnections(pool, new TrackedDatabase(pool)));
            direct.setAutoCommit(false);
            run(direct, "update pet set age = 2");
            assertThat(sessions.busy()).isEmpty();

            FutureTask<Boolean> blocked = new FutureTask<>(() -> {
                try (Connection connection = pool.getConnection()) {
                    run(connection, "update pet set age = 3");
                    return true;
                }
            });
            new Thread(blocked).start();
            await().until(() -> sessions.busy().size() == 1);
            direct.commit();

            assertThat(blocked.get()).isTrue();
            await().until(() -> sessions.busy().isEmpty());
        }
    }
}
