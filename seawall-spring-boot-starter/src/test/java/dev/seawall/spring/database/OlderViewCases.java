package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.Callers.run;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.spring.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

/** Sessions, connections and isolation levels through which a loader reads something else than the latest commit. */
abstract class OlderViewCases extends LibraryCases {
    OlderViewCases(Shop.Database database) {
        super(database);
    }

    private TransactionTemplate template(String pool, Propagation propagation) {
        TransactionTemplate template = new TransactionTemplate(new JdbcTransactionManager(Runner.pool(node, pool)));
        template.setPropagationBehavior(propagation.value());
        return template;
    }

    private Table.OverJdbc tableOf(String pool) {
        return new Table.OverJdbc(new JdbcTemplate(Runner.pool(node, pool)));
    }

    private void readOvertakenRow(Table table) {
        table.name(id);
        renameAside("new");
        assertThat(readThrough(table)).isEqualTo("old");
    }

    @Test
    void whatMyBatisRemembersInAMethodThatSupportsTransactionsIsNotStored() {
        scopes.supports(() -> readOvertakenRow(names));

        assertNotStored();
        assertBothNodesRead("new");
    }

    @ParameterizedTest
    @EnumSource(names = {"SUPPORTS", "NOT_SUPPORTED", "NEVER"})
    void whatMyBatisRemembersOutsideATransactionIsNotStored(Propagation propagation) {
        template("routing", propagation).executeWithoutResult(status -> readOvertakenRow(names));

        assertNotStored();
    }

    @Test
    void whatMyBatisRemembersIsNotPutEither() {
        scopes.supports(() -> {
            names.name(id);
            renameAside("new");
            assertThat(here.put(id, () -> names.name(id))).isEqualTo("old");
        });

        assertNotStored();
    }

    @Test
    void loadsThroughASessionThatNothingOvertookComeToBeCached() {
        assertComesToBeStored(() -> scopes.supports(() -> {
            names.row(id);
            readThrough(names);
        }));
    }

    @ParameterizedTest
    @EnumSource(names = {"SUPPORTS", "REQUIRED"})
    void aRowThatTheCallerChangedInItsMyBatisSessionIsNotStored(Propagation propagation) {
        // After a write that is older than the session, no load is provisional.
        renameAside("old");
        letRedisClockRun(ofMillis(200));
        TransactionTemplate template = new TransactionTemplate(node.bean(JdbcTransactionManager.class));
        template.setPropagationBehavior(propagation.value());

        template.executeWithoutResult(status -> {
            names.row(id).put("name", "never saved");
            assertThat(here.read(id, () -> (String) names.row(id).get("name"))).isEqualTo("never saved");
        });

        assertNotStored();
    }

    @Test
    void aLoaderThatRepeatsItsOwnQueryComesToBeCached() {
        assertComesToBeStored(() -> scopes.supports(() -> {
            names.row(id);
            here.read(id, () -> names.name(id) + names.name(id));
        }));
    }

    @Test
    void whatASessionThatWasOpenedByHandRemembersIsNotStored() {
        try (SqlSession session = Libraries.sessionsOn(Runner.pool(node, "hikari"), new JdbcTransactionFactory())
                .openSession(/* autoCommit= */ true)) {
            readOvertakenRow(session.getMapper(Libraries.Names.class));
        }

        assertNotStored();
    }

    @Test
    void theSnapshotOfABoundConnectionWithoutAutoCommitIsNotStored() {
        template("withoutAutoCommit", Propagation.SUPPORTS)
                .executeWithoutResult(status -> readOvertakenRow(tableOf("withoutAutoCommit")));

        assertNotStored();
    }

    @Test
    void aChangeOnABoundConnectionThatNobodyCommitsIsNotStored() {
        Table table = tableOf("withoutAutoCommit");
        template("withoutAutoCommit", Propagation.SUPPORTS).executeWithoutResult(status -> {
            table.rename(id, "new");
            assertThat(readThrough(table)).isEqualTo("new");
        });

        assertNotStored();
    }

    private void inCursor(Table.OverJdbc table, Consumer<String> step) {
        RowCallbackHandler handler = row -> step.accept(row.getString(1));
        table.jdbc().query("select name from product where id = ?", handler, id);
    }

    @Test
    void loadsForTheRowsOfACursorAreStoredAtOnce() {
        for (String pool : List.of("hikari", "withoutAutoCommit")) {
            newRow();
            inCursor(tableOf(pool), name -> {
                renameAside("new");
                assertThat(readThrough(names)).isEqualTo("new");
                node.awaitIdle();
                assertThat(otherNode.cache("products").get(id, String.class)).isEqualTo("new");
            });
        }
    }

    @Test
    void whatComesFromACursorOrItsConnectionIsNotStoredIfOvertaken() throws SQLException {
        inCursor(tableOf("hikari"), name -> {
            renameAside("new");
            here.put(id, () -> name);
        });
        assertNotStored();

        try (Connection connection = Runner.pool(node, "withoutAutoCommit").getConnection()) {
            Table.OverJdbc table = Runner.tableOn(connection);
            inCursor(table, name -> {
                renameAside("newer");
                assertThat(readThrough(table)).isEqualTo("new");
            });
        }
        assertNotStored();
    }

    @Test
    void ordinaryLoadsAreStoredAtOnce() {
        for (Table table : List.of(names, tableOf("hikari"), tableOf("druid"), tableOf("withoutAutoCommit"))) {
            newRow();
            readThrough(table);
            assertThat(there.read(id, () -> "a second load")).isEqualTo("old");
        }

        newRow();
        scopes.supports(() -> {
            tableOf("hikari").name(id);
            readThrough(tableOf("hikari"));
        });
        assertThat(there.read(id, () -> "a second load")).isEqualTo("old");
    }

    @Test
    void aDirtyReadInsideTheMethodIsNotStoredHoweverItsLevelWasSet() {
        List<Supplier<String>> reads = List.of(
                () -> tableOf("dirty").name(id),
                () -> template("dirty", Propagation.REQUIRED)
                        .execute(status -> tableOf("dirty").name(id)),
                () -> readAfter(
                        connection -> connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED)),
                () -> readAfter(connection ->
                        Runner.tableOn(connection).jdbc().execute("SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")));

        Runner.JDBI.rollBack(otherNode, table -> {
            table.rename(id, "new");
            for (Supplier<String> read : reads) {
                run(() -> assertThat(here.read(id, read)).isEqualTo("new")).join();
                assertNotStored();
            }
        });
    }

    private interface SetUp {
        void apply(Connection connection) throws SQLException;
    }

    private String readAfter(SetUp setUp) {
        try (Connection connection = Runner.pool(node, "hikari").getConnection()) {
            setUp.apply(connection);
            return Runner.tableOn(connection).name(id);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void withoutProxiesWhatCannotBeDatedIsNotStoredWithOneMessage(CapturedOutput log) {
        try (Node plain = Libraries.start(redis.uri(), database, "seawall.observe-data-sources=false")) {
            Libraries.Cached cached = plain.bean(Libraries.Cached.class);
            Libraries.Scopes around = plain.bean(Libraries.Scopes.class);
            Table table = plain.bean(Libraries.Names.class);

            around.supports(() -> {
                table.name(id);
                renameAside("new");
                assertThat(cached.read(id, () -> table.name(id))).isEqualTo("old");
                assertThat(cached.read(id, () -> table.name(id))).isEqualTo("old");
            });
            around.dynamic(() -> {
                table.name(id);
                renameAside("newer");
                assertThat(cached.read(id, () -> table.name(id))).isEqualTo("new");
            });

            plain.awaitIdle();
            assertNotStored();
            assertThat(log.getAll()).containsOnlyOnce("through a session or a connection of a DataSource");
        }
    }
}
