package dev.seawall.sql.internal;

import org.jspecify.annotations.Nullable;

/**
 * The queries for one database's catalog. Each row but a function's starts with a schema and a table.
 *
 * @param tables then a view's definition, and why reads cannot be tracked
 * @param columns then name, type, length, and whether it is nullable, has a default, counts up, is computed, is hidden;
 *     last, an expression that computes it at each read and that may not be deterministic
 * @param indexes then index, column or null for anything else, and whether it is unique, is primary
 * @param foreignKeys then key, column, the parent's schema, table and column, and the rules for delete and update
 * @param sideEffects then why a write may change other tables
 * @param parents then the parent's schema and table
 * @param functions a name, and i, s or v for immutable, stable or volatile, or b for a built-in that writes no table.
 *     A function that takes a row is listed a second time, with a dot before its name.
 */
record CatalogQueries(
        String tables,
        String columns,
        String indexes,
        String foreignKeys,
        String sideEffects,
        @Nullable String parents,
        String functions) {
    private static final String PG_TABLES = """
            with t as (select c.*, c.oid as id, n.nspname as s from pg_catalog.pg_class c
              join pg_catalog.pg_namespace n on n.oid = c.relnamespace
              where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema')
            """;

    private static final CatalogQueries POSTGRESQL = new CatalogQueries(
            PG_TABLES + """
            select s, relname, case when relkind = 'v' then pg_get_viewdef(id) end,
              case when relkind = 'm' then 'is a materialized view' when relkind = 'f' then 'is a foreign table'
                when relrowsecurity then 'has row-level security' end
            from t""", PG_TABLES + """
            select s, relname, attname,
              case when y.typnamespace <> 'pg_catalog'::regnamespace or not coalesce(o.collisdeterministic, true)
                then 'other' else y.typname::text end,
              case when atttypmod > 4 then atttypmod - 4 end, not attnotnull, atthasdef or attidentity <> '',
              attidentity <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid) ~ '^(nextval|gen_random_uuid)\\(', false),
              attgenerated <> '', false, null
            from t join pg_attribute a on attrelid = id and attnum > 0 and not attisdropped
              join pg_type y on y.oid = atttypid left join pg_collation o on o.oid = attcollation
              left join pg_attrdef d on adrelid = id and adnum = attnum
            order by id, attnum""", PG_TABLES + """
            select s, relname, indexrelid::text, case when indcollation[k] = attcollation then attname end,
              indisunique, indisprimary
            from t join pg_index on indrelid = id cross join generate_series(0, indnkeyatts - 1) k
              left join pg_attribute on attrelid = id and attnum = indkey[k]
            order by id, indexrelid, k""", PG_TABLES + """
            select c.s, c.relname, conname, ca.attname, p.s, p.relname, pa.attname, confdeltype, confupdtype
            from pg_constraint join t c on c.id = conrelid join t p on p.id = confrelid
              cross join generate_subscripts(conkey, 1) k
              join pg_attribute ca on ca.attrelid = c.id and ca.attnum = conkey[k]
              join pg_attribute pa on pa.attrelid = p.id and pa.attnum = confkey[k]
            where contype = 'f' order by 1, 2, 3, 5, 6, k""", PG_TABLES + """
            select s, relname, 'has a trigger' from t join pg_trigger on tgrelid = id and not tgisinternal
            union select s, relname, 'has a rule' from t join pg_rewrite on ev_class = id and ev_type <> '1'
            union select s, relname, 'is a foreign table' from t where relkind = 'f'
            union select s, relname, 'has a default, a check or a policy that calls a volatile function' from t
              join (select tableoid as class, oid, adrelid as owner from pg_attrdef
                union all select tableoid, oid, conrelid from pg_constraint
                union all select tableoid, oid, polrelid from pg_policy) x on owner = id
              join pg_depend on classid = class and objid = x.oid and refclassid = 'pg_proc'::regclass
              join pg_proc p on p.oid = refobjid and provolatile = 'v'
              join pg_language l on l.oid = prolang and lanname not in ('c', 'internal')
            order by 1, 2, 3""", PG_TABLES + """
            select c.s, c.relname, p.s, p.relname from pg_inherits join t c on c.id = inhrelid join t p on p.id = inhparent
            order by 1, 2, 3, 4""", """
            select prefix || proname, case
              when nspname = 'pg_catalog' then
                case when provolatile = 'i' then 'i' when proname ~ '^(query_to_xml|cursor_to_xml|ts_stat|ts_rewrite)' then 'v'
                  else 'b' end
              when lanname = 'c' and proname ~ '^(uuid_generate_v|gen_random_|gen_salt)' then 'b'
              when prokind = 'a' then 'v' else provolatile::text end
            from pg_proc join pg_namespace n on n.oid = pronamespace join pg_language l on l.oid = prolang
              left join pg_type y on y.oid = proargtypes[0]
              join (values (''), ('.')) p (prefix) on prefix = '' or (nspname <> 'pg_catalog' and typtype in ('c', 'p'))
            where nspname !~ '^pg_temp' and nspname <> 'information_schema'""");

    private static final String MYSQL_OWN = " not in ('mysql', 'sys', 'information_schema', 'performance_schema') ";

    private static final CatalogQueries MYSQL = new CatalogQueries(
            """
            select table_schema, table_name, null, case when table_type <> 'BASE TABLE'
              or engine not in ('InnoDB', 'ROCKSDB') then 'is not a plain table with transactions' end
            from information_schema.tables where table_type not in ('VIEW', 'TEMPORARY') and table_schema""" + MYSQL_OWN + """
            union all select table_schema, table_name, coalesce(view_definition, ''), null
            from information_schema.views where table_schema""" + MYSQL_OWN,
            """
            select table_schema, table_name, column_name,
              case when data_type = 'varchar' and collation_name not like 'utf8mb4%bin' or data_type = 'text' then 'other'
                when column_type like '%unsigned%' then concat('unsigned ', data_type) else data_type end,
              character_maximum_length, is_nullable = 'YES', coalesce(column_default, 'NULL') <> 'NULL'
                or (column_default is not null and version() not like '%MariaDB%'),
              extra like '%auto_increment%',
              extra like '%on update%' or coalesce(generation_expression, '') <> '', extra like '%invisible%',
              case when extra like '%virtual%' and version() like '%MariaDB%' then generation_expression end
            from information_schema.columns where table_schema""" + MYSQL_OWN + "order by 1, 2, ordinal_position",
            """
            select table_schema, table_name, index_name, case when sub_part is null then column_name end,
              non_unique = 0, index_name = 'PRIMARY'
            from information_schema.statistics where table_schema""" + MYSQL_OWN + "order by 1, 2, 3, seq_in_index",
            """
            select k.table_schema, k.table_name, k.constraint_name, k.column_name, k.referenced_table_schema,
              k.referenced_table_name, k.referenced_column_name, r.delete_rule, r.update_rule
            from information_schema.key_column_usage k join information_schema.referential_constraints r
              on r.constraint_schema = k.constraint_schema and r.constraint_name = k.constraint_name
              and r.table_name = k.table_name
            where k.referenced_table_name is not null order by 1, 2, 3, k.ordinal_position""",
            """
            select event_object_schema, event_object_table, 'has a trigger' from information_schema.triggers
            union all select table_schema, table_name, 'is not a plain table' from information_schema.tables
            where engine not in ('InnoDB', 'MyISAM', 'Aria', 'ROCKSDB') and table_schema""" + MYSQL_OWN,
            null,
            "select routine_name, 'v' from information_schema.routines where routine_type = 'FUNCTION' and routine_schema"
                    + MYSQL_OWN);

    private static final String H2_OWN = " upper(table_schema) not in ('INFORMATION_SCHEMA', 'PG_CATALOG') ";

    private static final CatalogQueries H2 = new CatalogQueries(
            """
            select table_schema, table_name,
              (select coalesce(view_definition, '') from information_schema.views v
                where v.table_schema = t.table_schema and v.table_name = t.table_name),
              case when table_type <> 'VIEW' and (table_type <> 'BASE TABLE' or table_class not like '%.MVTable')
                then 'is not a plain table' end
            from information_schema.tables t where table_type <> 'LOCAL TEMPORARY' and""" + H2_OWN,
            """
            select table_schema, table_name, column_name,
              case when domain_name is not null or coalesce(collation_name, 'OFF') <> 'OFF' then 'other' else data_type end,
              character_maximum_length, is_nullable = 'YES' and not default_on_null, column_default is not null,
              is_identity = 'YES', is_generated = 'ALWAYS' or column_on_update is not null, not is_visible, null
            from information_schema.columns where""" + H2_OWN + "order by 1, 2, ordinal_position",
            """
            select c.table_schema, c.table_name, c.index_name, column_name, is_unique, index_type_name = 'PRIMARY KEY'
            from information_schema.index_columns c join information_schema.indexes i
              on i.index_schema = c.index_schema and i.index_name = c.index_name
            order by 1, 2, 3, is_unique, ordinal_position""",
            """
            select c.table_schema, c.table_name, c.constraint_name, c.column_name, p.table_schema, p.table_name,
              p.column_name, delete_rule, update_rule
            from information_schema.referential_constraints r
              join information_schema.key_column_usage c
                on c.constraint_schema = r.constraint_schema and c.constraint_name = r.constraint_name
              join information_schema.key_column_usage p on p.constraint_schema = r.unique_constraint_schema
                and p.constraint_name = r.unique_constraint_name and p.ordinal_position = c.position_in_unique_constraint
            order by 1, 2, 3, c.ordinal_position""",
            """
            select event_object_schema, event_object_table, 'has a trigger' from information_schema.triggers
            union select table_schema, table_name, 'has a default that calls a function' from information_schema.columns
              join information_schema.routines on locate(routine_name, concat(column_default, column_on_update)) > 0
            order by 1, 2, 3""",
            null,
            "select routine_name, 'v' from information_schema.routines");

    static CatalogQueries of(Dialect dialect) {
        return switch (dialect) {
            case POSTGRESQL -> POSTGRESQL;
            case MYSQL -> MYSQL;
            case H2 -> H2;
        };
    }
}
