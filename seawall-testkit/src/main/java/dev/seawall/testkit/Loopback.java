package dev.seawall.testkit;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;

/** Addresses and free ports on the loopback interface. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    // Below the ephemeral range, so that no outgoing connection takes a server's port while it restarts.
    // That also holds for a Redis Cluster node's bus port, which is 10,000 higher.
    private static final int FIRST_PORT = 12_000;
    private static final int END_PORT = 22_000;
    private static final int PICKS = 100;
    private static final int STARTS = 5;

    private Loopback() {}

    @SuppressWarnings("AddressSelection") // A literal address: there is nothing to select.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    /** Starts a server on a free port, and on another if something else binds that port first. */
    static <T> T onFreePort(IntFunction<T> start) {
        for (int attempt = 1; ; attempt++) {
            try {
                return start.apply(freePort());
            } catch (PortTakenException e) {
                if (attempt == STARTS) {
                    throw e;
                }
            }
        }
    }

    static int freePort(int otherThan) {
        int port = freePort();
        return port != otherThan ? port : freePort(otherThan);
    }

    private static int freePort() {
        IOException failure = null;
        for (int pick = 0; pick < PICKS; pick++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, END_PORT);
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(address(port));
                return port;
            } catch (IOException taken) {
                failure = taken;
            }
        }
        throw new IllegalStateException("No free loopback port from " + FIRST_PORT + " to " + END_PORT, failure);
    }

    /** Something else bound a port between its choice and its use. */
    static final class PortTakenException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        PortTakenException(String message) {
            super(message);
        }
    }
}
