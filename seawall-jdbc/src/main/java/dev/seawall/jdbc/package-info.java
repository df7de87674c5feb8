/** Seawall's parts that speak to the database, over plain JDBC. */
@NullMarked
package dev.seawall.jdbc;

import org.jspecify.annotations.NullMarked;
