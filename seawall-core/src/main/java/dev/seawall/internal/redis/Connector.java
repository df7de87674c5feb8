package dev.seawall.internal.redis;

import java.util.concurrent.CompletableFuture;

/** Opens a node's connections, and closes them all when it is suspended or closed. */
interface Connector {
    /** Why an attempt fails in the meantime. */
    String NOT_CONNECTING = "the node is suspended or closed";

    CompletableFuture<Connection> toServer(Endpoint server);

    CompletableFuture<Connection> toSentinel(Endpoint sentinel);

    /** Closes every connection, and opens none until {@link #resume}. */
    void suspend();

    void resume();

    void close();
}
