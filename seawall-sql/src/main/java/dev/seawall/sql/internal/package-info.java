/** Turns SQL into tags. {@link dev.seawall.sql.internal.SqlTracker} is the entry point. Not for applications. */
@NullMarked
package dev.seawall.sql.internal;

import org.jspecify.annotations.NullMarked;
