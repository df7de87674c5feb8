package dev.seawall.sql.internal.jdbc;

import org.jspecify.annotations.Nullable;

/** A call that is passed on to the driver. */
@FunctionalInterface
interface JdbcCall {
    @Nullable
    Object proceed() throws Throwable;
}
