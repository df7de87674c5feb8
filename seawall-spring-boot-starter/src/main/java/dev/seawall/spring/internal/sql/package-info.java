/** Connects {@code seawall-sql} to the application's data sources, and to the caches of its ORMs. */
@NullMarked
package dev.seawall.spring.internal.sql;

import org.jspecify.annotations.NullMarked;
