package dev.seawall.internal.redis;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Where the logins of the data servers come from. */
interface Credentials {
    /** Completes with the login for a connection that is about to be opened. */
    CompletableFuture<Login> current();

    /** Records that a connection is logged in, and may need to be again. {@code connect} opens another to its server. */
    default void track(Connection connection, Login login, Function<Login, CompletableFuture<Connection>> connect) {}

    default void close() {}
}
