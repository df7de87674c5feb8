package dev.seawall.drills;

import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.SocketAddressResolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;

/**
 * Routes Lettuce through one loopback proxy for each server, so that an outage cuts off the drill's nodes and nobody
 * else. The testkit's proxy reaches only loopback servers, and the user's Redis may be anywhere.
 */
final class Proxies extends SocketAddressResolver implements AutoCloseable {
    private static final int BACKLOG = 128;
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<InetSocketAddress, ServerSocket> listeners = new ConcurrentHashMap<>();
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private volatile boolean cut;

    @Override
    public SocketAddress resolve(RedisURI uri) {
        InetSocketAddress server = InetSocketAddress.createUnresolved(uri.getHost(), uri.getPort());
        return listeners.computeIfAbsent(server, this::listenFor).getLocalSocketAddress();
    }

    /** Drops the open connections, and every new one until {@link #restore}. */
    void cut() {
        cut = true;
        clients.forEach(Proxies::closeQuietly);
    }

    void restore() {
        cut = false;
    }

    private ServerSocket listenFor(InetSocketAddress server) {
        try {
            ServerSocket listener = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
            threads.execute(() -> acceptAll(listener, server));
            return listener;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on loopback", e);
        }
    }

    private void acceptAll(ServerSocket listener, InetSocketAddress server) {
        while (!listener.isClosed()) {
            try {
                Socket client = listener.accept();
                clients.add(client);
                threads.execute(() -> serve(client, server));
            } catch (IOException | RejectedExecutionException closedOrAborted) {
                // The loop's condition tells which.
            }
        }
    }

    private void serve(Socket client, InetSocketAddress server) {
        try (client;
                Socket upstream = new Socket()) {
            if (!cut) {
                upstream.connect(
                        new InetSocketAddress(server.getHostString(), server.getPort()), CONNECT_TIMEOUT_MILLIS);
                threads.execute(() -> copy(upstream, client));
                copy(client, upstream);
            }
        } catch (IOException | RejectedExecutionException unreachableOrClosed) {
            // The client sees its connection close.
        } finally {
            clients.remove(client);
        }
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException dropped) {
            // Closing the other socket passes that on.
        }
    }

    private static void closeQuietly(AutoCloseable socket) {
        try {
            socket.close();
        } catch (Exception alreadyBroken) {
            // Nothing is left to release.
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        listeners.values().forEach(Proxies::closeQuietly);
        cut();
    }
}
