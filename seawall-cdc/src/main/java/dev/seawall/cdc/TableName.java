package dev.seawall.cdc;

import java.util.Locale;

/** A table's name in lower case, since a statement has it as it was typed. Namesakes only invalidate each other. */
record TableName(String schema, String table) {
    TableName {
        schema = schema.toLowerCase(Locale.ROOT);
        table = table.toLowerCase(Locale.ROOT);
    }
}
