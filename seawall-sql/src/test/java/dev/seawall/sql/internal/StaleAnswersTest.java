package dev.seawall.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each case's write changes its query's answer in a real database. So it must touch a tag, or be refused. */
class StaleAnswersTest {
    /** A case is a name, a query and a write. */
    private static final String EVERYWHERE = """
            IN swallows no OR ## select * from t where id = 1 and n in (9) or id = 2 ## update t set n = n + 1 where id = 2
            a default ## select * from t where n = 5 ## insert into t (id) values (10)
            a rounded value ## select * from t where id = 12 ## insert into t (id) values (11.6)
            text for a number ## select * from t where id = '01' ## update t set n = n + 1 where id = 1
            a cast that rounds ## select * from t where id = cast(0.9 as decimal(3, 0)) ## update t set n = n + 1 where id = 1
            another schema ## select * from other.t where id = 1 ## insert into other.t (id) values (1)
            a view ## select * from v where id = 1 ## update t set n = n + 1 where id = 1
            a subquery in a window ## select sum(n) over (order by (select max(id) from other.t)) + (select count(*) from other.t) from t where id = 1 ## insert into other.t (id) values (2)
            two statements ## select * from t where id = 2 ## update t set n = 0 where id = 1; update t set n = 77 where id = 2
            a comment ## select * from t where id = 2 ## update t set n = 78 where id = 1 /* ' */ or id = 2 -- '
            NOT ## select * from t where not id = 1 ## update t set n = 79 where id = 2
            NOT IN ## select * from t where id not in (1) ## update t set n = 80 where id = 2
            a right join ## select b.n from t a right join t b on a.id = 1 and b.id = 1 ## update t set n = 81 where id = 2
            a computed new value ## select * from t where n = 82 ## update t set n = n + 1 where n = 81
            the old value ## select * from t where n = 82 ## update t set n = 83 where n = 82
            a view of no table ## select * from fixed ## create or replace view fixed as select 2 as n
            a write that does not parse ## select * from t where n = 84 ## update t set n = 84 where id = 2 is true
            its cascade ## select * from leaf where id = 1 ## delete from branch where id = 1 is true
            truncate ## select * from other.t where id = 1 ## truncate table other.t
            DDL ## select * from other.t right join t x on 1 = 0 where x.id = 1 ## alter table other.t add column z int
            """;

    private static final String POSTGRESQL = """
            a trigger ## select * from log where id = 1 ## insert into fires values (1)
            a rule ## select * from log where id = 2 ## insert into ruled values (2)
            a function ## select * from log where id = 3 ## select note(3)
            a function in a view ## select * from log where id = 4 ## select * from noting
            a function in a default ## select * from log where id = 5 ## insert into defaulted default values
            a function in a query that does not parse ## select * from log where id = 6 ## select note(6) where 1 operator(pg_catalog.=) 1
            a stable function ## select logged() ## insert into log values (7)
            a function in a write that does not parse ## select * from log where id = 16 ## update only t set n = note(16) where id = 1
            a function as a view's field ## select v.seen from v ## insert into log values (17)
            a function as a derived table's field ## select a.seen from (select * from t) a ## insert into log values (18)
            a function as a value's field ## select * from log where id = 19 ## select (19).note
            a procedure ## select * from log where id = 8 ## do $$ begin insert into log values (8); end $$
            a write to a view ## select * from t where id = 1 ## update v set n = 50 where id = 1
            a partition ## select * from parted where id = 1 ## insert into parted_1 values (1)
            its parent ## select * from parted_1 where id = 2 ## insert into parted values (2)
            a materialized view ## select * from stored ## refresh materialized view stored
            a nested comment ## select * from t where id = 2 ## update t set n = 60 where id = 1 /* /* */ -- */ or id = 2
            escapes ## select * from t where s = 'A' ## update t set s = E'\\x41' where id = 1 and s = 'a'
            padding ## select * from t where s = 'abc' ## insert into t (id, s) values (20, 'abc   ')
            a UUID's case ## select * from keyed where id = 'AAAAAAAA-0000-0000-0000-000000000000' ## insert into keyed values ('aaaaaaaa-0000-0000-0000-000000000000')
            set default ## select * from child where t = 2 ## delete from t where id = 3
            a common table that hides none ## select * from (with log as (select 1) select * from log) a, log where id = 9 ## insert into log values (9)
            joins nested without parentheses ## select a.id from log a left join t b cross join t c on a.id = 1 ## insert into log values (12)
            a TABLE clause ## select * from (table log) a ## insert into log values (10)
            renamed columns ## select * from t a (n, id) where id = 60 ## update t set s = 'z' where id = 2
            a full join ## select a.id from log a full join t b on a.id = b.id and a.id = 1 ## insert into log values (13)
            a common table's own columns ## with log as (select id + 100 as id from log) select * from log a join t on t.id = a.id - 113 where a.id = 114 ## insert into log values (14)
            a generated column ## select * from doubled where twice = 4 ## update doubled set n = 2 where twice = 2
            row-level security ## select * from mine ## insert into log values (15)
            truncate cascade ## select * from strict where id = 1 ## truncate t cascade
            """;

    private static final String MARIADB = """
            a trigger ## select * from log where id = 1 ## insert into fires values (1)
            a function ## select * from log where id = 3 ## select note(3)
            a function in CONVERT ## select * from log where id = 4 ## select convert(note(4), char)
            a varying function in CONVERT ## select convert(uuid(), char) from t ## select 1
            a variable in CONVERT ## select convert(@x, char) from t ## set @x = 1
            an executable comment ## select * from t where id = 2 ## update t set n = 60 where id = 1 /*! or id = 2 */
            two minus signs ## select * from t where id = 2 ## update t set n = 61 where id = 1--1
            pipes ## select * from t where id = 2 ## update t set n = 62 where id = 1 and n = 0 || 1
            a backslash ## select * from t where id = 2 ## update t set n = 63 where id = 1 and s = '\\' -- ' or id = 2
            double quotes ## select * from t where s = "s2" and s2 = 'b' ## update t set n = 9 where s = 's2'
            a collation ## select * from log where ci = 'a' ## insert into log values (11, 'A')
            a number for text ## select * from t where s = 0 ## update t set n = 64 where s = 'a'
            trailing spaces ## select * from t where s = 'a ' ## update t set n = 65 where s = 'a'
            a clamped value ## select * from small where id = 127 ## insert ignore into small values (300)
            NULL for a key ## select * from small where id = 0 ## insert ignore into small values (null)
            cut text ## select * from t where s = 'abc' ## insert ignore into t (id, s) values (30, 'abcdef')
            zero for a key ## select * from counted where id = 1 ## insert into counted (id, u) values (0, 1)
            another unique key ## select * from counted where id = 1 ## insert into counted (id, u) values (5, 1) on duplicate key update n = 1
            replace ## select * from counted where id = 1 ## replace into counted (id, u) values (6, 1)
            a write to a view ## select * from t where id = 1 ## update v set n = 50 where id = 1
            a change of database ## select * from other.t where id = 7 ## use other; insert into t (id) values (7); use shop
            """;

    @ParameterizedTest
    @EnumSource
    void everyChangedAnswerIsTouchedOrRefused(Database database) throws SQLException {
        try (Connection connection = database.fresh()) {
            create(database, connection);
            SqlTracker tracker = SqlTracker.open("shop", connection);
            String schema = SqlTracker.currentSchema(connection);
            String own = database == Database.POSTGRESQL ? POSTGRESQL : database == Database.MARIADB ? MARIADB : "";
            List<String> stale = new ArrayList<>();
            for (String line : (EVERYWHERE + own).lines().toList()) {
                String[] parts = line.split(" ## ", -1);
                Sql query = Sql.of(parts[1]);
                List<String> before = query.answer(connection);
                Database.run(connection, parts[2]);
                assertThat(query.answer(connection)).as(parts[0]).isNotEqualTo(before);

                Dependencies dependencies = new Dependencies();
                dependencies.add(tracker.plan(parts[1], schema), List.of());
                Changes changes = new Changes();
                changes.add(tracker.plan(parts[2], schema), List.of());
                if (dependencies.untracked() == null
                        && Collections.disjoint(
                                dependencies.tags(), changes.tags(new Watches(dependencies.watches())))) {
                    stale.add(parts[0]);
                }
            }
            assertThat(stale).isEmpty();
        }
    }

    @Test
    void aVirtualColumnThatFollowsTheClockIsRefused() throws SQLException {
        try (Connection connection = Database.MARIADB.fresh()) {
            assumeTrue(!Database.MARIADB.isMySql(), "MySQL allows none");
            Database.run(
                    connection,
                    "create table aging (born date, age int as (timestampdiff(year, born, curdate())) virtual)",
                    "create table steady (mail text, host text as (substring_index(mail, '@', -1)) virtual)");
            SqlTracker tracker = SqlTracker.open("shop", connection);
            assertThat(tracker.plan("select * from aging", "shop").untracked).contains("virtual column");
            assertThat(tracker.plan("select * from steady", "shop").untracked).isNull();
        }
    }

    @Test
    void aSettingThatCommitsIsTold() throws SQLException {
        try (Connection connection = Database.H2.fresh()) {
            Database.run(connection, "create table t (id int)");
            SqlTracker tracker = SqlTracker.open("shop", connection);
            connection.setAutoCommit(false);
            Database.run(connection, "insert into t values (1)", "set mode regular", "rollback");
            assertThat(Sql.of("select * from t").answer(connection)).hasSize(1);
            assertThat(tracker.plan("set mode regular", null).effects()).contains(Effect.COMMIT);
        }
    }

    private static void create(Database database, Connection connection) throws SQLException {
        String text = "varchar(3)" + (database == Database.MARIADB ? " collate utf8mb4_bin" : "");
        Database.run(
                connection,
                "create table t (id int primary key, n int default 5, s " + text + ", s2 " + text + ")",
                "create index t_n on t (n)",
                "create index t_s on t (s)",
                "insert into t values (1, 1, 'a', null), (2, 2, 'b', null), (3, 3, 's2', 'b')",
                "create view v as select * from t",
                "create view fixed as select 1 as n",
                "create table branch (id int primary key)",
                "create table leaf (id int primary key, foreign key (id) references branch (id) on delete cascade)",
                "insert into branch values (1)",
                "insert into leaf values (1)",
                "create schema other",
                "create table other.t (id int primary key)");
        if (database == Database.POSTGRESQL) {
            Database.run(connection, """
                    create table log (id int primary key);
                    create function note(i int) returns int language sql as 'insert into log values (i) returning id';
                    create function logged() returns bigint stable language sql as 'select count(*) from log';
                    create function seen(anyelement) returns bigint stable language sql as 'select logged()';
                    create function fire() returns trigger language plpgsql as 'begin perform note(new.id); return new; end';
                    create table fires (id int);
                    create trigger f after insert on fires for each row execute function fire();
                    create table ruled (id int);
                    create rule r as on insert to ruled do also insert into log values (new.id);
                    create view noting as select note(4);
                    create table defaulted (id int default note(5));
                    create table parted (id int primary key) partition by range (id);
                    create table parted_1 partition of parted default;
                    create materialized view stored as select * from log;
                    create table keyed (id uuid primary key);
                    create table child (t int default 2 references t on delete set default);
                    create table strict (id int primary key references t);
                    create table doubled (n int, twice int unique generated always as (n * 2) stored);
                    insert into doubled values (1);
                    create table guarded as select 15 as id;
                    alter table guarded enable row level security;
                    create policy p on guarded using (id in (select id from log));
                    create view mine as select * from guarded;
                    grant select on guarded, log to pg_monitor;
                    alter view mine owner to pg_monitor;
                    insert into child values (3);
                    insert into strict values (1)""");
        } else if (database == Database.MARIADB) {
            Database.run(
                    connection,
                    "create table log (id int primary key, ci varchar(3) collate utf8mb4_general_ci, key (ci))",
                    "create table fires (id int)",
                    "create trigger f after insert on fires for each row insert into log (id) values (new.id)",
                    "create function note(i int) returns int deterministic begin insert into log (id) values (i); return i; end",
                    "create table small (id tinyint primary key)",
                    "create table counted (id int auto_increment primary key, u int unique, n int)");
        }
    }
}
