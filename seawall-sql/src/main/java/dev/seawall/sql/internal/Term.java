package dev.seawall.sql.internal;

/** The rows in which a column equals an operand. */
record Term(ColumnInfo column, Operand operand) {}
