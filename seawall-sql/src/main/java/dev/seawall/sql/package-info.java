/** Makes cached entries follow the SQL that they were read with. Start at {@link dev.seawall.sql.TrackedDataSource}. */
@NullMarked
package dev.seawall.sql;

import org.jspecify.annotations.NullMarked;
