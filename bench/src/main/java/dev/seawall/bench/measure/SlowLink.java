package dev.seawall.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A proxy that lengthens the round trip to a Redis on this machine. It holds only what Redis sends, which no client can
 * tell from a delay each way. Unlike the testkit's proxy, it has two threads however many connections there are.
 */
public final class SlowLink implements AutoCloseable {
    private static final int QUEUED_REPLIES = 65_536;
    private static final int PINGS = 101;
    private static final byte[] PING = "PING\r\n".getBytes(UTF_8);
    private static final int PONG_LENGTH = "+PONG\r\n".length();

    private record Route(SocketChannel to, boolean delayed) {}

    private record Reply(SocketChannel to, ByteBuffer bytes, long due) {}

    private final InetSocketAddress redis;
    private final Selector selector;
    private final ServerSocketChannel listener;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(65_536);
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>(QUEUED_REPLIES);
    private final List<Thread> threads =
            List.of(new Thread(this::forward, "link-in"), new Thread(this::release, "link-out"));
    private volatile long holdNanos;

    /** Starts with no delay. */
    public SlowLink(RedisServer server) {
        redis = new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port());
        try {
            selector = Selector.open();
            listener = ServerSocketChannel.open().bind(new InetSocketAddress(redis.getAddress(), 0), 1024);
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (Thread thread : threads) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    public String uri() {
        return "redis://" + redis.getAddress().getHostAddress() + ":"
                + listener.socket().getLocalPort();
    }

    public void hold(Duration time) {
        holdNanos = time.toNanos();
    }

    /** The median time of a {@code PING} through this link. */
    public Duration roundTrip() {
        try (Socket socket = new Socket(redis.getAddress(), listener.socket().getLocalPort())) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(10_000);
            long[] times = new long[PINGS];
            for (int i = 0; i < PINGS; i++) {
                long start = System.nanoTime();
                socket.getOutputStream().write(PING);
                InvalidRound.unlessEqual(
                        "Bytes of a PONG", socket.getInputStream().readNBytes(PONG_LENGTH).length, PONG_LENGTH);
                times[i] = System.nanoTime() - start;
            }
            Arrays.sort(times);
            return Duration.ofNanos(times[PINGS / 2]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public double cpuMicros() {
        return Jvm.threadCpuMicros(threads::contains);
    }

    private void forward() {
        try {
            while (selector.isOpen()) {
                selector.select(this::serve);
            }
        } catch (ClosedSelectorException closed) {
            // The link was closed.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(SelectionKey key) {
        if (key.attachment() instanceof Route route) {
            pass((SocketChannel) key.channel(), route);
            return;
        }
        try {
            SocketChannel client = listener.accept();
            if (client != null) {
                SocketChannel server = SocketChannel.open(redis);
                watch(client, new Route(server, false));
                watch(server, new Route(client, true));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void watch(SocketChannel channel, Route route) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .configureBlocking(false)
                .register(selector, SelectionKey.OP_READ, route);
    }

    private void pass(SocketChannel from, Route route) {
        try {
            if (from.read(buffer.clear()) < 0) {
                hangUp(from, route.to());
            } else if (route.delayed()) {
                ByteBuffer copy = ByteBuffer.allocate(buffer.flip().remaining())
                        .put(buffer)
                        .flip();
                replies.add(new Reply(route.to(), copy, System.nanoTime() + holdNanos));
            } else {
                send(route.to(), buffer.flip());
            }
        } catch (IOException gone) {
            hangUp(from, route.to());
        }
    }

    private void release() {
        try {
            while (true) {
                Reply reply = replies.take();
                Wait.sleep(Duration.ofNanos(reply.due() - System.nanoTime()));
                send(reply.to(), reply.bytes());
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Messages are far smaller than a socket's buffer, so this loop hardly ever turns. */
    private static void send(SocketChannel to, ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                to.write(bytes);
            }
        } catch (IOException gone) {
            hangUp(to);
        }
    }

    private static void hangUp(SocketChannel... channels) {
        for (SocketChannel channel : channels) {
            try {
                channel.close();
            } catch (IOException ignored) {
                // It is of no more use either way.
            }
        }
    }

    @Override
    public void close() throws IOException {
        List<SelectionKey> keys = List.copyOf(selector.keys());
        selector.close();
        threads.forEach(Thread::interrupt);
        for (SelectionKey key : keys) {
            key.channel().close();
        }
    }
}
