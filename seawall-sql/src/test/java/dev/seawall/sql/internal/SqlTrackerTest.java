package dev.seawall.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTrackerTest {
    private static final String PET = "sql/shop/public.pet";
    private static final String OWNER = "sql/shop/public.owner";

    private static Connection connection;
    private static SqlTracker tracker;
    private static Watches watches;

    @BeforeAll
    static void createTables() throws SQLException {
        connection = Database.POSTGRESQL.fresh();
        Database.run(connection, """
                create table owner (id bigint primary key, name text);
                create table pet (id serial primary key, owner_id bigint references owner on delete cascade, name text);
                create table unread (id bigint primary key, name text);
                create table secret (id int primary key);
                alter table secret enable row level security""");
        tracker = SqlTracker.open("shop", connection);
        watches = new Watches(List.of(tracker.catalogTag(), PET + "/id=*", PET + "/owner_id=*", OWNER + "/id=*"));
    }

    @AfterAll
    static void close() throws SQLException {
        connection.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select o1_0.id,o1_0.name,p1_0.id from owner o1_0 left join pet p1_0 on o1_0.id=p1_0.owner_id where o1_0.id=? order by p1_0.name offset ? rows fetch first ? rows only",
                "select distinct o1_0.id from owner o1_0 join pet p1_0 on o1_0.id=p1_0.owner_id where o1_0.id in (?) and upper(o1_0.name) like upper(?) escape '\\'",
                "/* load Owner */ select o.id from owner o, pet p where o.id=? and p.owner_id=o.id for no key update",
                "select \"public\".\"owner\".\"id\", (select coalesce(jsonb_agg(jsonb_build_array(v0)), jsonb_build_array()) from (select 1 as v0) as t) from \"public\".\"owner\" left outer join \"public\".\"pet\" on \"public\".\"pet\".\"owner_id\" = \"public\".\"owner\".\"id\" where \"public\".\"owner\".\"id\" = cast(? as bigint)",
                "SELECT o.*, (SELECT count(*) FROM Pet WHERE owner_id = o.id) AS pets\n FROM Owner o\n WHERE 1 = 1 AND o.id IN ( ? ) LIMIT ?;"
            })
    void anEqualityCarriesAcrossJoins(String sql) {
        Dependencies read = read(sql, 7L);
        assertThat(read.untracked()).isNull();
        assertThat(read.tags())
                .containsExactlyInAnyOrder(
                        tracker.catalogTag(),
                        OWNER + "/id=*",
                        OWNER + "/id=7",
                        PET + "/owner_id=*",
                        PET + "/owner_id=7");
    }

    @Test
    void anArrayBoundsARead() {
        assertThat(read("select * from pet where id = any(?)", (Object) new long[] {1, 2})
                        .tags())
                .containsExactlyInAnyOrder(tracker.catalogTag(), PET + "/id=*", PET + "/id=1", PET + "/id=2");
    }

    @Test
    void aWriteByKeySparesOtherKeys() {
        assertThat(write("update pet set name=?,owner_id=? where id=?", "Rex", 3L, 7)
                        .tags(watches))
                .containsExactlyInAnyOrder(PET + "/id=7", PET + "/owner_id=*");
        assertThat(write(
                                "insert into owner values (?, ?) on conflict (id) do update set id = excluded.id, name = excluded.name",
                                3,
                                "Ann")
                        .tags(watches))
                .containsExactly(OWNER + "/id=3");
        assertThat(write("delete from owner where id=?", 3).tags(watches))
                .containsExactlyInAnyOrder(OWNER + "/id=3", PET + "/owner_id=3", PET + "/id=*");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "truncate pet restart identity",
                "delete from only pet where id = 1",
                "insert into public.pet (name) values (?) on conflict ((lower(name))) do nothing",
                "insert into pet (name) values ('a') as tr on duplicate key update name=tr.name"
            })
    void aClauseThatTheParserLacksStaysWithinItsTable(String sql) {
        Plan plan = tracker.plan(sql, "public");
        assertThat(plan.touchesAnything()).isNull();
        assertThat(plan.changes).map(change -> change.table().tag()).containsOnly(PET);
    }

    @Test
    void generatedKeysCompleteAnInsert() {
        Plan plan = tracker.plan("insert into pet (name,owner_id) values (?,?) returning id", "public");
        assertThat(plan.generatedKeyColumn()).isEqualTo("id");
        Changes without = new Changes();
        without.add(plan, List.of("Rex", 3));
        assertThat(without.tags(watches)).containsExactlyInAnyOrder(PET + "/id=*", PET + "/owner_id=3");
        Changes with = new Changes();
        with.add(plan, List.of("Rex", 3), List.of(9));
        assertThat(with.tags(watches)).containsExactlyInAnyOrder(PET + "/id=9", PET + "/owner_id=3");
    }

    @Test
    void aCapturedRowNamesItsOldAndNewValues() {
        Changes changes = new Changes();
        changes.add(
                tracker.row("public", "pet", Map.of("id", 7, "owner_id", 3L), Map.of("id", 7, "owner_id", 4L)),
                List.of());
        assertThat(changes.tags(watches))
                .containsExactlyInAnyOrder(PET + "/id=7", PET + "/owner_id=3", PET + "/owner_id=4");
        changes.add(tracker.row("public", "pet", Map.of("id", 8), null), List.of());
        assertThat(changes.tags(watches)).containsExactlyInAnyOrder(PET + "/id=7", PET + "/id=8", PET + "/owner_id=*");
    }

    @Test
    void aWriteThatNobodyDependsOnHasNoTags() {
        assertThat(write("update unread set name = ?, id = nextval('s') where id = ?", "x", 1)
                        .tags(watches))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select now()",
                "select * from pet order by random()",
                "select current_date",
                "select localtimestamp",
                "select user",
                "select * from pet where 'today'::date > '2020-01-01'",
                "select * from secret where id = 1",
                "select * from pg_class",
                "select * from pet for update skip locked",
                "select * from pet tablesample system (5)",
                "select nextval('s')",
                "select * from pet where )",
                "show all"
            })
    void anAnswerThatCanChangeByItselfIsRefusedAndTouchesNothing(String sql) {
        assertThat(read(sql).untracked()).isNotBlank();
        assertThat(write(sql).isEmpty()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "begin,BEGIN",
        "commit,COMMIT",
        "rollback,ROLLBACK",
        "rollback to savepoint a,SAVEPOINT",
        "set search_path = a,SCHEMA"
    })
    void controlStatementsAreTold(String sql, Effect effect) {
        assertThat(tracker.plan(sql, "public").effects()).containsExactly(effect);
    }

    @Test
    void manyValuesWidenToTheTable() {
        Dependencies read = new Dependencies();
        Changes changes = new Changes();
        for (int id = 0; id < 2000; id++) {
            read.add(tracker.plan("select * from owner where id = ?", "public"), List.of(id));
            changes.add(tracker.plan("update owner set name = 'x' where id = ?", "public"), List.of(id));
        }
        assertThat(read.tags()).containsExactlyInAnyOrder(tracker.catalogTag(), OWNER);
        assertThat(changes.tags(watches)).containsExactly(OWNER + "/id=*");
    }

    @Test
    void aNodeThatMissedDdlTouchesTheEntriesOfOneThatSawIt() throws SQLException {
        try (Connection h2 = Database.H2.fresh()) {
            Database.run(h2, "create table a (id int primary key)", "create table b (id int primary key)");
            SqlTracker behind = SqlTracker.open("shop", h2);
            SqlTracker ahead = SqlTracker.open("shop", h2);
            Database.run(h2, "alter table b add foreign key (id) references a on delete cascade");
            assertThat(ahead.refresh(h2)).contains(behind.catalogTag());
            Dependencies read = new Dependencies();
            read.add(ahead.plan("select * from b where id = 1", "PUBLIC"), List.of());
            Changes changes = new Changes();
            changes.add(behind.plan("delete from a where id = 1", "PUBLIC"), List.of());
            assertThat(changes.tags(new Watches(read.watches()))).containsAnyElementsOf(read.tags());
            assertThat(ahead.refresh(h2)).isEmpty();
        }
    }

    @Test
    void aUserWhoCannotSeeTriggersCannotTrack() throws SQLException {
        try (Connection admin = Database.MARIADB.fresh()) {
            Database.run(
                    admin,
                    "create table t (id int primary key)",
                    "drop user if exists narrow",
                    "create user narrow identified by 'x'",
                    "grant select, insert on shop.* to narrow");
            String url = Database.MARIADB.url().replaceFirst("/\\w+\\?.*", "/shop?allowPublicKeyRetrieval=true");
            for (boolean granted : new boolean[] {false, true}) {
                try (Connection narrow = DriverManager.getConnection(url, "narrow", "x")) {
                    Dependencies read = new Dependencies();
                    read.add(SqlTracker.open("shop", narrow).plan("select * from t", "shop"), List.of());
                    assertThat(String.valueOf(read.untracked())).contains(granted ? "null" : "TRIGGER privilege");
                }
                Database.run(admin, "grant trigger on shop.* to narrow");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create temporary table if not exists pet (id int)",
                "create temp table pet on commit drop as select 1",
                "create table pg_temp.pet (id int)",
                "select 1 into temp pet"
            })
    void aTemporaryTableThatHidesARealOneIsRefused(String ddl) throws SQLException {
        SqlTracker own = SqlTracker.open("shop", connection);
        assertThat(own.plan("select * from pet", "public").untracked).isNull();
        own.plan(ddl, "public");
        assertThat(own.plan("select * from pet", "public").untracked).contains("temporary");
    }

    @Test
    void aHugeStatementStaysWithinItsTable() {
        Dependencies read = read("select * from pet where owner_id = 3 and id in (?" + ",?".repeat(30_000) + ")");
        assertThat(read.tags())
                .containsExactlyInAnyOrder(tracker.catalogTag(), PET + "/owner_id=*", PET + "/owner_id=3");
        assertThat(write("insert into pet (name, owner_id) values (?,?)" + ",(?,?)".repeat(10_000))
                        .tags(watches))
                .containsExactlyInAnyOrder(PET + "/id=*", PET + "/owner_id=*");
        Plan deep = tracker.plan("select * from pet where id = 1" + " or id = 1".repeat(5000), "public");
        assertThat(deep.onlyReads()).isTrue();
    }

    @Test
    void valuesThatMultiplyAcrossJoinsWidenToTheTable() {
        String sql =
                "select * from pet a, pet b, pet c, pet d, pet e where e.id in (%s)".formatted("1,".repeat(99) + 1);
        for (String pair : List.of("ab", "bc", "cd", "de")) {
            String other = pair.charAt(1) + ".id";
            sql += " and %s.id in (%s)".formatted(pair.charAt(0), (other + ",").repeat(99) + other);
        }
        assertThat(read(sql).tags()).containsExactlyInAnyOrder(tracker.catalogTag(), PET);
    }

    @Test
    void deepNestingEndsInTime() {
        long start = System.nanoTime();
        Plan plan = tracker.plan("update pet set name = " + "coalesce((case when (".repeat(40) + "1 +", "public");
        assertThat(plan.changes).map(change -> change.table().tag()).containsOnly(PET);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void aTagIsShortAndTellsItsTable() {
        String tag = Tags.value(PET, "name", "a/b=*\n" + "x".repeat(500));
        assertThat(tag).hasSizeLessThan(60).doesNotContain("\n", "*");
        assertThat(Tags.tableOf(tag)).isEqualTo(PET);
        assertThat(Tags.tableOf(tracker.catalogTag())).isNull();
    }

    private static Dependencies read(String sql, Object... parameters) {
        Dependencies dependencies = new Dependencies();
        dependencies.add(tracker.plan(sql, "public"), List.of(parameters));
        return dependencies;
    }

    private static Changes write(String sql, Object... parameters) {
        Changes changes = new Changes();
        changes.add(tracker.plan(sql, "public"), List.of(parameters));
        return changes;
    }
}
