package dev.seawall.testkit;

import dev.seawall.testkit.DelayLine.Data;
import dev.seawall.testkit.DelayLine.End;
import dev.seawall.testkit.DelayLine.Packet;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One proxied connection. In each direction, one thread reads into a {@link DelayLine} and another writes from it. */
final class Link {
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
    private static final int READ_BYTES = 64 << 10;

    private final Socket client;
    private final Socket server = new Socket();
    private final int serverPort;
    private final Consumer<Link> onEnd;
    private final DelayLine requests = new DelayLine();
    private final DelayLine replies = new DelayLine();
    private final AtomicInteger openDirections = new AtomicInteger(2);
    private boolean blackholed;

    Link(Socket client, int serverPort, Faults faults, Consumer<Link> onEnd) {
        this.client = client;
        this.serverPort = serverPort;
        this.onEnd = onEnd;
        apply(faults);
    }

    void start(String threadName) {
        spawn(threadName, () -> read(client, requests));
        spawn(threadName, () -> write(replies, client));
        spawn(threadName, () -> {
            // Through a cut, the server must not see the connection, nor the client learn that the server is down.
            requests.awaitRelease();
            try {
                server.connect(Loopback.address(serverPort), CONNECT_TIMEOUT_MILLIS);
            } catch (IOException e) {
                replies.put(End.RST);
                return;
            }
            spawn(threadName, () -> read(server, replies));
            write(requests, server);
        });
    }

    synchronized void apply(Faults faults) {
        if (!blackholed) {
            requests.set(faults.delay(), faults.requestsHeld());
            replies.set(faults.delay(), faults.repliesHeld());
        }
    }

    synchronized void blackhole() {
        apply(Faults.NONE.withCut());
        blackholed = true;
    }

    void abort() {
        end(/* reset= */ true);
    }

    private static void read(Socket from, DelayLine line) throws InterruptedException {
        byte[] buffer = new byte[READ_BYTES];
        try {
            from.setTcpNoDelay(true);
            int count;
            while ((count = from.getInputStream().read(buffer)) >= 0) {
                line.put(new Data(Arrays.copyOf(buffer, count)));
            }
            line.put(End.FIN);
        } catch (IOException e) {
            line.put(End.RST);
        }
    }

    private void write(DelayLine line, Socket to) throws InterruptedException {
        Packet packet;
        do {
            packet = line.take();
            try {
                if (packet instanceof Data data) {
                    to.getOutputStream().write(data.bytes());
                } else if (packet == End.FIN) {
                    to.shutdownOutput();
                }
            } catch (IOException peerIsGone) {
                // That socket's reader reports it through the opposite line, behind whatever is held there.
            }
        } while (packet instanceof Data);
        if (packet == End.RST || openDirections.decrementAndGet() == 0) {
            end(/* reset= */ packet == End.RST);
        }
    }

    private synchronized void end(boolean reset) {
        requests.close();
        replies.close();
        close(client, reset);
        close(server, reset);
        onEnd.accept(this);
    }

    private static void close(Socket socket, boolean reset) {
        try (socket) {
            socket.setSoLinger(reset, 0);
        } catch (IOException alreadyClosed) {
            // Nothing is left to release.
        }
    }

    private void spawn(String name, Pump pump) {
        Thread thread = new Thread(
                () -> {
                    try {
                        pump.run();
                    } catch (InterruptedException e) {
                        abort();
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
    }

    private interface Pump {
        void run() throws InterruptedException;
    }
}
