package dev.seawall.spring.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.spring.internal.transaction.ShortIdleTime;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions that Spring does not run. */
abstract class ForeignTransactionCases extends LibraryCases {
    ForeignTransactionCases(Shop.Database database) {
        super(database);
    }

    private String rename(Table table) {
        table.rename(id, "new");
        return table.name(id);
    }

    private TransactionTemplate spring() {
        return new TransactionTemplate(node.bean(PlatformTransactionManager.class));
    }

    @ParameterizedTest
    @EnumSource
    void aLoadOfAnUncommittedRowIsNeverShared(Runner runner) {
        runner.rollBack(node, table -> {
            table.rename(id, "new");
            assertThat(readThrough(table)).isEqualTo("new");
            assertThat(otherNode.cache("products").get(id)).isNull();
        });

        assertNotStored();
        assertBothNodesRead("old");
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderThatMakesTheTransactionsFirstChangeIsNotShared(Runner runner) {
        runner.rollBack(node, table -> here.read(id, () -> rename(table)));

        assertNotStored();
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderThatRollsItsOwnTransactionBackIsNotStored(Runner runner) {
        Supplier<String> tryOut = () -> {
            runner.rollBack(node, this::rename);
            return "new";
        };

        here.read(id, tryOut);
        assertNotStored();

        node.cache("products").get(id, tryOut::get);
        assertNotStored();
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderThatCommitsItsOwnTransactionIsStoredAtOnce(Runner runner) {
        here.read(id, () -> {
            runner.commit(node, this::rename);
            return "new";
        });

        assertThat(there.read(id, () -> "a second load")).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aLoadThroughAnOvertakenSnapshotIsNotStored(Runner runner) {
        runner.commit(node, table -> {
            table.name(id);
            renameAside("new");
            assertThat(readThrough(table)).isEqualTo("old");
        });

        assertNotStored();
    }

    @ParameterizedTest
    @EnumSource
    void loadsInTransactionsThatCommitComeToBeCached(Runner runner) {
        assertComesToBeStored(() -> runner.commit(node, table -> {
            table.name(id);
            readThrough(table);
        }));
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfWriteLastsUntilTheRealCommit(Runner runner) {
        List<Consumer<Table>> writes = List.of(
                table -> here.evict(id, () -> rename(table)),
                table -> here.put(id, () -> rename(table)),
                table -> here.clear(() -> rename(table)),
                table -> {
                    rename(table);
                    node.cache("products").evict(id);
                });
        for (Consumer<Table> write : writes) {
            newRow();
            assertBothNodesRead("old");

            runner.commit(node, table -> {
                write.accept(table);
                assertThat(readThrough(table)).isEqualTo("new");
                // A key that was evicted and not kept out would be filled again here.
                await().until(() ->
                        write == writes.get(2) || otherNode.cache("products").get(id) == null);
                assertThat(readAside()).isEqualTo("old");
            });

            assertBothNodesRead("new");
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"DYNAMIC_DATASOURCE_IN_CODE", "SQL_SESSION_MANAGER"})
    void anEvictionBeforeTheFirstStatementLastsUntilTheCommit(Runner runner) {
        runner.commit(node, table -> {
            node.cache("products").evict(id);
            rename(table);
            assertThat(readAside()).isEqualTo("old");
        });

        assertBothNodesRead("new");
    }

    @Test
    @SuppressWarnings("try")
    void anEvictionLongBeforeTheFirstChangeLastsUntilTheCommit() {
        try (ShortIdleTime idle = new ShortIdleTime(node.context())) {
            Runner.JDBI.commit(node, table -> {
                node.cache("products").evict(id);
                await().until(() -> node.stats().openWrites() == 0);
                assertComesToBeStored(this::readAside);

                rename(table);
            });
        }

        assertBothNodesRead("new");
    }

    @ParameterizedTest
    @EnumSource
    void aPutIsNotPublishedByARollback(Runner runner) {
        runner.rollBack(node, table -> here.put(id, () -> rename(table)));
        assertNotStored();

        runner.rollBack(node, table -> node.cache("products").put(id, rename(table)));
        assertNotStored();
    }

    @Test
    void aCommittedPutSavesTheLoad() {
        assertBothNodesRead("old");

        Runner.DS_TRANSACTIONAL.commit(node, table -> here.put(id, () -> rename(table)));

        assertThat(here.read(id, () -> "a load")).isEqualTo("new");
    }

    @Test
    void anInnerRollbackPublishesNothingThoughTheOuterTransactionCommits() {
        List<Consumer<Runnable>> inners = List.of(scopes::dynamicNested, scopes::dynamicApart);
        for (Consumer<Runnable> inner : inners) {
            newRow();
            scopes.dynamic(() -> {
                names.name(id);
                assertThatThrownBy(() -> inner.accept(() -> {
                            here.put(id, () -> rename(names));
                            throw new Runner.Rollback();
                        }))
                        .isInstanceOf(Runner.Rollback.class);
            });

            assertNotStored();
            assertBothNodesRead("old");
        }
    }

    /** After a deadlock, or any failure on PostgreSQL, the commit has nothing left to commit. */
    @Test
    void aPutIsNotPublishedAfterAFailedStatement() {
        Runner.JDBI.commit(node, table -> {
            here.put(id, () -> rename(table));
            assertThatThrownBy(() -> ((Table.OverJdbc) table).jdbc().update("insert into product values (?, '')", id))
                    .isInstanceOf(DuplicateKeyException.class);
        });

        assertNotStored();
    }

    @ParameterizedTest
    @EnumSource(names = {"DS_TRANSACTIONAL", "DYNAMIC_DATASOURCE_IN_CODE", "JDBI", "JTA"})
    void springsCommitInsideAnotherTransactionPublishesNothing(Runner runner) {
        runner.rollBack(node, table -> {
            spring().executeWithoutResult(status -> here.put(id, () -> rename(table)));
            assertThat(readAside()).isEqualTo("old");
        });

        assertNotStored();
    }

    @Test
    void aRollbackInsideSpringsTransactionPublishesNothing() {
        for (boolean readOnly : List.of(false, true)) {
            TransactionTemplate outer = spring();
            outer.setReadOnly(readOnly);

            outer.executeWithoutResult(status -> Runner.JDBI.rollBack(node, table -> {
                rename(table);
                readThrough(table);
            }));
            assertNotStored();

            outer.executeWithoutResult(status ->
                    Runner.JDBI.rollBack(node, table -> here.put(id, () -> rename(table))));
            assertNotStored();
        }
    }

    @Test
    void aLockIsHeldUntilTheCommit() {
        Runner.JDBI.commit(node, table -> {
            node.bean(Seawall.class).lock("row").acquire(Duration.ofSeconds(5)).close();
            rename(table);
            assertThat(node.stats().activeLocks()).isOne();
        });
    }

    @Test
    void anEvictionAfterTheCommitEndsAtOnce() throws SQLException {
        try (Connection connection = Runner.pool(node, "withoutAutoCommit").getConnection()) {
            rename(Runner.tableOn(connection));
            connection.commit();

            node.cache("products").evict(id);

            assertThat(node.stats().openWrites()).isZero();
        }
    }

    @Test
    @SuppressWarnings("try")
    void aConnectionThatChangesNothingDoesNotPutOffAClearForEver() throws SQLException {
        assertBothNodesRead("old");
        try (ShortIdleTime idle = new ShortIdleTime(node.context());
                Connection cursor = Runner.pool(node, "withoutAutoCommit").getConnection()) {
            Runner.tableOn(cursor).name(id);

            here.clear(() -> rename(committed));

            await().until(this::readAside, "new"::equals);
        }
    }

    @Test
    void aConnectionThatIsClosedBehindItsProxyIsForgotten() throws SQLException {
        Connection connection = Runner.pool(node, "withoutAutoCommit").getConnection();
        here.evict(id, () -> rename(Runner.tableOn(connection)));

        connection.getMetaData().getConnection().close();

        names.name(id);
        assertThat(node.stats().openWrites()).isZero();
        readThrough(names);
        assertThat(there.read(id, () -> "a second load")).isEqualTo("old");
    }

    /** No statement's first word shows this change. */
    private String renameThroughResultSet(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
                ResultSet rows = statement.executeQuery("select id, name from product where id = " + id)) {
            rows.next();
            rows.updateString("name", "new");
            rows.updateRow();
        }
        return Runner.tableOn(connection).name(id);
    }

    @Test
    void aLoaderThatRollsBackAChangeThatLookedLikeAReadIsNotStored() {
        String read = node.cache("products").get(id, () -> {
            try (Connection connection = Runner.pool(node, "hikari").getConnection()) {
                connection.setAutoCommit(false);
                String name = renameThroughResultSet(connection);
                connection.rollback();
                return name;
            }
        });

        assertThat(read).isEqualTo("new");
        assertNotStored();
    }

    @Test
    void aPutIsNotPublishedAfterASavepointTookBackAChangeThatLookedLikeARead() throws SQLException {
        try (Connection connection = Runner.pool(node, "hikari").getConnection()) {
            connection.setAutoCommit(false);
            Savepoint before = connection.setSavepoint();
            node.cache("products").put(id, renameThroughResultSet(connection));
            connection.rollback(before);
            connection.commit();
        }

        assertNotStored();
    }
}
