package dev.seawall.cdc;

import dev.seawall.cdc.Sql.ResultRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every table of a PostgreSQL database, for SQL tracking. There can be thousands, so one query reads them all. */
final class PostgresTrackedTables {
    // The definitions follow those of PostgresInspector. Only the columns that tracking compares by value are read.
    private static final String TABLES = """
            WITH RECURSIVE tree (root, oid) AS (
              SELECT c.oid, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
              WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
              UNION SELECT root, c.oid FROM tree JOIN pg_inherits ON inhparent = tree.oid
                JOIN pg_class c ON c.oid = inhrelid AND relispartition),
            member AS (
              SELECT root, c.oid, relkind, relpersistence, relreplident, relfilenode,
                (SELECT xmin FROM pg_type WHERE oid = c.reltype) AS named,
                (SELECT min(xmin::text) FROM pg_inherits WHERE inhrelid = c.oid) AS attached,
                (SELECT string_agg(attname, E'\\n' ORDER BY attname) FROM pg_index
                  JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
                  WHERE indrelid = c.oid AND indimmediate
                    AND (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident)) AS identity
              FROM tree JOIN pg_class c USING (oid)),
            family AS (
              SELECT root, bool_and(relpersistence = 'p' AND relkind IN ('r', 'p')) AS logged,
                bool_and(relreplident = 'f') AS whole, bool_and(relreplident = 'f' OR identity IS NOT NULL) AS identified,
                CASE WHEN count(DISTINCT coalesce(identity, '')) FILTER (WHERE relreplident <> 'f') = 1
                  THEN min(identity) END AS identity,
                string_agg(concat_ws(' ', oid, relreplident, named, attached, identity), ',' ORDER BY oid) AS members,
                string_agg(relfilenode::text, ',' ORDER BY oid) AS files
              FROM member GROUP BY root)
            SELECT nspname, relname, relkind, format('%%I.%%I', nspname, relname) AS quoted, family.*, a.*,
              relkind = 'r' AND relhassubclass AS has_heirs,
              r.oid AS listed, to_jsonb(r) ->> 'prqual' IS NOT NULL OR to_jsonb(r) ->> 'prattrs' IS NOT NULL AS filtered,
              %s AS of_schema
            FROM family JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace
              CROSS JOIN (VALUES (?::oid)) given (publication)
              LEFT JOIN pg_publication_rel r ON prpubid = publication AND prrelid = root,
              LATERAL (SELECT string_agg(concat_ws(' ', attname, atttypid, atttypmod, (%s)), ',' ORDER BY attnum) AS layout,
                  string_agg(xmin::text, ',' ORDER BY attnum) AS versions,
                  string_agg(attname, E'\\n' ORDER BY attnum) FILTER (WHERE attgenerated = ''
                    AND atttypid = ANY ('{int2,int4,int8,uuid,text,varchar}'::regtype[])) AS compared
                FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped) a
            ORDER BY nspname, relname""";
    private static final String OF_SCHEMA =
            "(SELECT oid FROM pg_publication_namespace WHERE pnpubid = publication AND pnnspid = relnamespace)";

    private final String name;
    private final Optional<ResultRow> publication;
    private final List<ResultRow> found;

    PostgresTrackedTables(Sql sql, String name, Optional<ResultRow> publication, boolean publishesSchemas)
            throws SQLException {
        this.name = name;
        this.publication = publication;
        found = sql.all(
                TABLES.formatted(publishesSchemas ? OF_SCHEMA : "NULL", PostgresInspector.ALTERED_LABELS),
                publication.map(line -> line.text("oid")).orElse("0"));
    }

    /** Returns the tables that a new publication should list. One with no replica identity would refuse updates. */
    List<String> publishable() {
        return found.stream()
                .filter(table -> table.is("logged") && table.is("identified"))
                .map(PostgresTrackedTables::alone)
                .toList();
    }

    List<CatalogSnapshot.Table> tables() {
        return found.stream().map(this::table).toList();
    }

    private CatalogSnapshot.Table table(ResultRow table) {
        Problem gap = gap(table);
        String definition = List.of(
                        table.text("members"),
                        table.text("layout"),
                        table.text("listed"),
                        table.text("of_schema"),
                        publication.map(line -> line.text("version")).orElse(""),
                        gap == null)
                .toString();
        List<String> definitions = new ArrayList<>(List.of(definition + " files " + table.text("files")));
        if (table.text("relkind").equals("r") && !table.text("listed").isEmpty()) {
            definitions.add(definition + " columns " + table.text("versions"));
        }
        return CatalogSnapshot.Table.tracked(
                table.text("nspname"),
                table.text("relname"),
                table.text("compared").lines().toList(),
                table.is("whole")
                        ? null
                        : Set.copyOf(table.text("identity").lines().toList()),
                definitions,
                gap);
    }

    private @Nullable Problem gap(ResultRow table) {
        String quoted = table.text("quoted");
        String alter = "ALTER PUBLICATION " + name;
        if (!table.is("logged")) {
            return new Problem(quoted + ", or a partition of it, is unlogged or foreign.");
        }
        if (table.is("filtered")) {
            return new Problem(
                    "Only some rows or columns of " + quoted + " are published.",
                    alter + " DROP TABLE " + alone(table));
        }
        if (table.text("listed").isEmpty() && table.text("of_schema").isEmpty() && !publishes("puballtables")) {
            return table.is("identified")
                    ? new Problem("The publication lacks " + quoted + ".", alter + " ADD TABLE " + alone(table))
                    : new Problem(
                            "The publication lacks " + quoted
                                    + ". First it needs a replica identity, on each partition too:",
                            "ALTER TABLE " + quoted + " REPLICA IDENTITY FULL");
        }
        if (table.text("relkind").equals("p") && !publishes("pubviaroot")) {
            return new Problem(
                    "Changes of partitions are not published as their table's.",
                    alter + " SET (publish_via_partition_root = true)");
        }
        return null;
    }

    /** A publication would take a table's heirs too, which do not inherit its primary key and would refuse updates. */
    private static String alone(ResultRow table) {
        return (table.is("has_heirs") ? "ONLY " : "") + table.text("quoted");
    }

    private boolean publishes(String option) {
        return publication.filter(line -> line.is(option)).isPresent();
    }
}
