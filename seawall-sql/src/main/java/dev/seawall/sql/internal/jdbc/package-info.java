/** Watches JDBC calls: queries go to the running load, and changes become a write that ends with the commit. */
@NullMarked
package dev.seawall.sql.internal.jdbc;

import org.jspecify.annotations.NullMarked;
