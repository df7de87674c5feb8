package dev.seawall.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * A TCP proxy to a loopback port that can be slow, silent or broken. Give each client its own, and their links fail
 * independently.
 *
 * <p>A fault applies to everything that is sent after its method returns. Faults add up until {@link #restore}. Each
 * connection buffers 16 MiB in each direction, and beyond that the sender blocks.
 */
public final class FaultProxy implements AutoCloseable {
    private static final int BACKLOG = 512;

    private final int serverPort;
    private final ServerSocket listener;
    private final Thread acceptor;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private Faults faults;

    private FaultProxy(int serverPort, Faults faults) throws IOException {
        this.serverPort = serverPort;
        this.faults = faults;
        listener = new ServerSocket(0, BACKLOG, Loopback.address(0).getAddress());
        acceptor = new Thread(this::acceptAll, "fault-proxy-" + port());
        acceptor.setDaemon(true);
    }

    /** Starts a proxy to a server. It goes on working when the server restarts. */
    public static FaultProxy to(RedisServer server) {
        return to(server.port());
    }

    /** Starts a proxy to whatever listens on a port of 127.0.0.1. */
    public static FaultProxy to(int port) {
        return to(port, Faults.NONE);
    }

    static FaultProxy to(int port, Faults faults) {
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("A port is from 1 to 65535, not " + port);
        }
        try {
            FaultProxy proxy = new FaultProxy(port, faults);
            proxy.acceptor.start();
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on loopback", e);
        }
    }

    /** Returns {@code redis://127.0.0.1:port}. */
    public String uri() {
        return "redis://" + Loopback.HOST + ":" + port();
    }

    /** Returns the port that clients connect to. */
    public int port() {
        return listener.getLocalPort();
    }

    /** Returns how many connections are open. One counts until both of its ends have closed, and each has been told. */
    public int connections() {
        return links.size();
    }

    /** Adds latency in each direction, so a round trip takes twice this much longer. Order is kept. */
    public void delay(Duration oneWay) {
        change(current -> current.withDelay(oneWay));
    }

    /** Holds all traffic, also of new connections. Neither end is told anything, not even that the other has closed. */
    public void cut() {
        change(Faults::withCut);
    }

    /** Lets requests reach the server, and holds whatever it sends. */
    public void holdReplies() {
        change(Faults::withRepliesHeld);
    }

    /**
     * Silences the open connections for good, as a firewall does when it forgets them. New connections work. {@link
     * #restore} does not bring the old ones back, but {@link #reset} ends them.
     */
    public synchronized void blackholeExisting() {
        links.forEach(Link::blackhole);
    }

    /** Aborts the open connections with a TCP reset and drops what they held. Other faults stay as they are. */
    public synchronized void reset() {
        links.forEach(Link::abort);
    }

    /** Resets the open connections, and every new one until {@link #restore}. */
    public synchronized void refuse() {
        change(Faults::withRefusal);
        reset();
    }

    /** Undoes {@link #delay}, {@link #cut}, {@link #holdReplies} and {@link #refuse}, and delivers what was held. */
    public void restore() {
        change(current -> Faults.NONE);
    }

    /** Resets the open connections and stops listening. */
    @Override
    public void close() {
        refuse();
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return "FaultProxy[" + port() + " to " + serverPort + "]";
    }

    private synchronized void change(UnaryOperator<Faults> change) {
        faults = change.apply(faults);
        links.forEach(link -> link.apply(faults));
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                admit(listener.accept());
            } catch (IOException closedOrAborted) {
                // The loop's condition tells which.
            }
        }
    }

    private synchronized void admit(Socket client) {
        Link link = new Link(client, serverPort, faults, links::remove);
        if (faults.refusing()) {
            link.abort();
        } else {
            links.add(link);
            link.start(acceptor.getName());
        }
    }
}
