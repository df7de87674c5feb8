package dev.seawall.cdc;

import dev.seawall.cdc.Sql.ResultRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the catalogue and the settings of PostgreSQL. It reads only catalogue tables, so that a migration's locks do not hold it up. */
final class PostgresInspector {
    /** The labels of a column's enum that came after the type. Renaming one changes rows, and logs none. */
    static final String ALTERED_LABELS = """
            SELECT string_agg(enumlabel, ' ' ORDER BY e.oid) FROM pg_type used
              JOIN pg_enum e ON enumtypid IN (used.oid, used.typelem, used.typbasetype)
              JOIN pg_type own ON own.oid = enumtypid
            WHERE used.oid = atttypid AND NOT e.xmin = own.xmin""";

    private static final String LABELS = "SELECT (" + ALTERED_LABELS
            + ") AS labels FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 ORDER BY attnum";

    private static final String SERVER = """
            SELECT current_setting('server_version_num') AS version, current_setting('wal_level') AS wal_level,
              current_setting('max_wal_senders') AS senders, current_setting('max_replication_slots') AS slots,
              current_setting('max_slot_wal_keep_size', true) AS keep_size, pg_is_in_recovery() AS standby,
              current_setting('synchronous_standby_names') AS standbys, quote_ident(current_user) AS role,
              (SELECT rolsuper OR rolreplication FROM pg_roles WHERE rolname = current_user)
                OR EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication' AND pg_has_role(oid, 'member'))
                AS replicates,
              (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> ?) AS other_slots,
              EXISTS (SELECT FROM pg_replication_slots
                WHERE slot_name = ? AND database IS DISTINCT FROM current_database()) AS name_taken,
              CASE WHEN NOT pg_is_in_recovery() THEN left(pg_walfile_name(pg_current_wal_lsn()), 8) END AS timeline""";
    private static final String TABLE = """
            SELECT c.oid, relnamespace, nspname, relname, relkind, relispartition,
              format('%I.%I', nspname, relname) AS quoted
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, (VALUES (?::name, ?::name)) given (s, t)
            WHERE relname IN (t, lower(t)::name) AND coalesce(nspname IN (s, lower(s)::name), pg_table_is_visible(c.oid))
            ORDER BY relname <> t, nspname <> s""";
    private static final String COLUMNS = """
            SELECT attnum, attname, atttypid, atttypmod, attgenerated FROM pg_attribute
            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";
    // Kept apart from the columns, whose text is in the fingerprints of stored positions.
    private static final String COLUMN_DETAILS = """
            SELECT attname, a.xmin AS version, NOT coalesce(collisdeterministic, true) OR t.typcategory <> 'E'
              AND coalesce(nullif(typbasetype, 0), t.oid) <> ALL ('{text,varchar,name}'::regtype[]) AS loose
            FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_collation o ON o.oid = attcollation
            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";
    // The file changes when a partition is truncated or a table rewritten, of which the log says nothing. The versions
    // of the row type and of the link to the parent show a rename or a detachment, even if that has been undone.
    private static final String TABLE_AND_PARTITIONS = """
            WITH RECURSIVE tree (oid) AS (
              SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
            SELECT format('%I.%I', nspname, relname) AS quoted, relfilenode, relpersistence, relreplident,
              (SELECT xmin FROM pg_type WHERE oid = c.reltype) AS named,
              (SELECT min(xmin::text) FROM pg_inherits WHERE inhrelid = c.oid) AS attached,
              (SELECT string_agg(attname, E'\\n' ORDER BY attnum) FROM pg_index
                JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
                WHERE indrelid = c.oid AND indimmediate
                  AND (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident)) AS identity
            FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace ORDER BY c.oid""";
    private static final String MEMBERSHIP = """
            SELECT oid, to_jsonb(r) ->> 'prqual' IS NOT NULL OR to_jsonb(r) ->> 'prattrs' IS NOT NULL AS filtered
            FROM pg_publication_rel r WHERE prpubid = ?::oid AND prrelid = ?::oid""";
    private static final String SCHEMA_MEMBERSHIP =
            "SELECT oid FROM pg_publication_namespace WHERE pnpubid = ?::oid AND pnnspid = ?::oid";

    private final Sql sql;
    private final String name;
    private final ResultRow server;
    private final Optional<ResultRow> publication;
    private final List<Problem> problems = new ArrayList<>();
    private final Set<String> unpublished = new LinkedHashSet<>();
    private boolean partitioned;

    PostgresInspector(Sql sql, String name) throws SQLException {
        this.sql = sql;
        this.name = name;
        server = sql.one(SERVER, name, name);
        publication = sql.first("SELECT xmin AS version, * FROM pg_publication WHERE pubname = ?", name);
    }

    CatalogSnapshot catalog(List<TableMapping> mappings, boolean tracks) throws SQLException {
        if (server.number("version") < 13_00_00) {
            return CatalogSnapshot.unusable("It takes PostgreSQL 13 or later.");
        }
        checkServer();
        List<CatalogSnapshot.Table> tables = new ArrayList<>();
        for (TableMapping mapping : mappings) {
            tables.add(table(mapping));
        }
        if (tracks) {
            PostgresTrackedTables all =
                    new PostgresTrackedTables(sql, name, publication, server.number("version") >= 15_00_00);
            tables.addAll(all.tables());
            if (publication.isEmpty()) {
                unpublished.addAll(all.publishable());
                partitioned = true;
            }
        }
        // Last, since a published table with no replica identity refuses updates.
        checkPublication(tracks);
        List<Problem> hazards = server.text("keep_size").equals("-1")
                ? List.of(
                        new Problem(
                                "A slot that no node reads would keep WAL until the disk is full. Set a limit that it has room for:",
                                "ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'"),
                        new Problem("Then:", "SELECT pg_reload_conf()"))
                : List.of();
        String origin = "timeline " + server.text("timeline") + ", publication "
                + publication.map(found -> found.text("oid")).orElse("missing");
        return new CatalogSnapshot(origin, tables, problems.stream().distinct().toList(), hazards, List.of());
    }

    private void checkServer() {
        if (server.is("standby")) {
            problems.add(new Problem("The server is a standby. Give the primary's URL."));
        }
        if (!server.text("wal_level").equals("logical")) {
            restartWith("wal_level is " + server.text("wal_level"), "wal_level = logical");
        }
        if (server.number("senders") == 0) {
            restartWith("max_wal_senders is 0", "max_wal_senders = 10");
        }
        if (server.number("other_slots") >= server.number("slots")) {
            restartWith("No replication slot is free", "max_replication_slots = " + (server.number("slots") + 10));
        }
        if (server.is("name_taken")) {
            problems.add(new Problem("Another database has a slot " + name + ". Give this capture another name."));
        }
        if (server.text("standbys").contains("*")) {
            problems.add(new Problem("synchronous_standby_names has a *, so change capture would count as a standby and"
                    + " commits could wait for it for ever. List the standbys by name."));
        }
        if (!server.is("replicates")) {
            problems.add(new Problem(
                    "The user may not read the WAL.", "ALTER ROLE " + server.text("role") + " REPLICATION"));
        }
    }

    private void restartWith(String cause, String setting) {
        problems.add(new Problem(cause + ". Restart the server after this:", "ALTER SYSTEM SET " + setting));
    }

    private CatalogSnapshot.Table table(TableMapping mapping) throws SQLException {
        ResultRow table = sql.first(TABLE, mapping.schema(), mapping.table()).orElse(null);
        if (table == null) {
            problems.add(new Problem("There is no table " + mapping + "."));
            return CatalogSnapshot.Table.missing(Objects.toString(mapping.schema(), "public"), mapping);
        }
        List<ResultRow> columns = sql.all(COLUMNS, table.text("oid"));
        List<ResultRow> members = sql.all(TABLE_AND_PARTITIONS, table.text("oid"));
        Set<String> identity = null;
        String membership = "";
        if (isCapturable(table, members)) {
            List<String> read = checkColumns(mapping, columns);
            for (ResultRow member : members) {
                identity = narrowed(identity, member, read);
            }
            membership = membership(table);
        }
        List<ResultRow> details = sql.all(COLUMN_DETAILS, table.text("oid"));
        List<String> definitions = new ArrayList<>();
        definitions.add(List.of(table.text("oid"), columns, members, membership).toString());
        if (table.text("relkind").equals("r") && isListed(table)) {
            // A new file with the same versions of the columns comes from VACUUM FULL, CLUSTER, a move to another
            // tablespace, or a TRUNCATE, which is logged. A table that a publication lists cannot be made unlogged.
            List<ResultRow> withoutFiles = members.stream()
                    .map(member -> member.without("relfilenode"))
                    .toList();
            definitions.add(List.of(table.text("oid"), details, withoutFiles, membership)
                    .toString());
        }
        String labels = sql.all(LABELS, table.text("oid")).stream()
                .map(column -> column.text("labels"))
                .collect(Collectors.joining());
        definitions.replaceAll(definition -> definition + labels);
        Set<String> looseText = details.stream()
                .filter(column -> column.is("loose"))
                .map(column -> column.text("attname").toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return new CatalogSnapshot.Table(
                table.text("nspname"),
                table.text("relname"),
                mapping,
                mapping.columns(),
                looseText,
                identity,
                definitions,
                null);
    }

    private boolean isListed(ResultRow table) throws SQLException {
        return publication.isPresent()
                && sql.first(MEMBERSHIP, publication.get().text("oid"), table.text("oid"))
                        .isPresent();
    }

    private boolean isCapturable(ResultRow table, List<ResultRow> members) {
        String kind = table.text("relkind");
        partitioned |= kind.equals("p");
        String cause;
        if (table.is("relispartition")) {
            cause = " is a partition. Map the table that it belongs to.";
        } else if (!kind.equals("r") && !kind.equals("p")) {
            cause = " is not a table, so it has no log. Map the tables that it reads.";
        } else if (kind.equals("r") && members.size() > 1) {
            cause = " has tables that inherit from it, whose changes are not logged as its own.";
        } else {
            return true;
        }
        problems.add(new Problem(table.text("quoted") + cause));
        return false;
    }

    /** Returns the database's names of the columns that the mapping reads. */
    private List<String> checkColumns(TableMapping mapping, List<ResultRow> columns) {
        List<String> read = new ArrayList<>();
        for (String wanted : mapping.columns()) {
            Optional<ResultRow> column = columns.stream()
                    .filter(found -> found.text("attname").equalsIgnoreCase(wanted))
                    .findFirst();
            if (column.isEmpty()) {
                problems.add(new Problem(mapping + " has no column " + wanted + "."));
            } else if (!column.get().text("attgenerated").isEmpty()) {
                problems.add(new Problem(
                        mapping + "." + wanted + " is generated, so it is not logged. Map the columns that it reads."));
            } else {
                read.add(column.get().text("attname"));
            }
        }
        return read;
    }

    /** Checks a table or partition, and keeps of an identity what that also logs. Null stands for every column. */
    private @Nullable Set<String> narrowed(@Nullable Set<String> identity, ResultRow member, List<String> read) {
        String table = member.text("quoted");
        if (!member.text("relpersistence").equals("p")) {
            problems.add(new Problem(table + " is not logged.", "ALTER TABLE " + table + " SET LOGGED"));
        }
        if (member.text("relreplident").equals("f")) {
            return identity;
        }
        Set<String> logged = member.text("identity").lines().collect(Collectors.toCollection(HashSet::new));
        List<String> lacking =
                read.stream().filter(column -> !logged.contains(column)).toList();
        if (logged.isEmpty() || !lacking.isEmpty()) {
            problems.add(new Problem(
                    logged.isEmpty()
                            ? table + " has no replica identity."
                            : "The log lacks the old values of " + lacking + " in " + table + ".",
                    "ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
        }
        if (identity != null) {
            logged.retainAll(identity);
        }
        return logged;
    }

    /** Returns text that changes if the table leaves the publication, even for a moment. */
    private String membership(ResultRow table) throws SQLException {
        String quoted = table.text("quoted");
        if (publication.isPresent()) {
            ResultRow found = publication.get();
            Optional<ResultRow> member = sql.first(MEMBERSHIP, found.text("oid"), table.text("oid"));
            if (member.isEmpty() && server.number("version") >= 15_00_00) {
                member = sql.first(SCHEMA_MEMBERSHIP, found.text("oid"), table.text("relnamespace"));
            }
            if (member.isPresent() && member.get().is("filtered")) {
                problems.add(new Problem(
                        "Only some rows or columns of " + quoted + " are published.",
                        "ALTER PUBLICATION " + name + " DROP TABLE " + quoted));
            } else if (member.isPresent() || found.is("puballtables")) {
                return found.text("version") + " "
                        + member.map(line -> line.text("oid")).orElse("");
            }
        }
        unpublished.add(quoted);
        return "";
    }

    private void checkPublication(boolean tracks) {
        String tables = String.join(", ", unpublished);
        if (publication.isEmpty()) {
            if (!unpublished.isEmpty() || tracks) {
                problems.add(new Problem(
                        "There is no publication " + name + ".",
                        "CREATE PUBLICATION " + name + (tables.isEmpty() ? "" : " FOR TABLE " + tables)
                                + (partitioned ? " WITH (publish_via_partition_root = true)" : "")));
            }
            return;
        }
        String alter = "ALTER PUBLICATION " + name;
        if (!Stream.of("pubinsert", "pubupdate", "pubdelete", "pubtruncate").allMatch(publication.get()::is)) {
            problems.add(new Problem(
                    "The publication leaves out some kinds of change.",
                    alter + " SET (publish = 'insert, update, delete, truncate')"));
        }
        if (partitioned && !publication.get().is("pubviaroot")) {
            problems.add(new Problem(
                    "Changes of partitions are not published as their table's.",
                    alter + " SET (publish_via_partition_root = true)"));
        }
        if (!unpublished.isEmpty()) {
            problems.add(new Problem("The publication lacks " + tables + ".", alter + " ADD TABLE " + tables));
        }
    }
}
