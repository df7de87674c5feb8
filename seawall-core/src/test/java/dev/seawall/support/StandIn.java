package dev.seawall.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.seawall.testkit.RedisServer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Stands in for a hosted service: a proxy on loopback that spreads keys over real servers, and can answer commands
 * itself and rewrite {@code INFO}. Text is Latin-1 here, one character to a byte.
 */
public final class StandIn implements AutoCloseable {
    private static final Set<String> SCRIPTS = Set.of("EVAL", "EVALSHA");
    private static final Set<String> READS = Set.of("GET", "HGETALL");

    private final List<RedisServer> shards;
    private final List<Function<List<String>, String>> rules = new CopyOnWriteArrayList<>();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket listener;
    private volatile UnaryOperator<String> info = UnaryOperator.identity();

    public StandIn(RedisServer... shards) {
        this.shards = new CopyOnWriteArrayList<>(shards);
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        runUntilClosed(() -> {
            while (true) {
                Socket client = own(listener.accept());
                runUntilClosed(() -> serve(client));
            }
        });
    }

    /** Adds a rule that gives a command's reply, or null to pass the command on. */
    public StandIn answering(Function<List<String>, String> rule) {
        rules.add(rule);
        return this;
    }

    public StandIn refusing(String... commands) {
        return answering(words ->
                List.of(commands).contains(words.get(0)) ? "-ERR unknown command '" + words.get(0) + "'\r\n" : null);
    }

    public StandIn rewritingInfo(UnaryOperator<String> rewrite) {
        info = rewrite;
        return this;
    }

    /** Puts another server in a shard's place. No client's connection breaks. */
    public void replace(int shard, RedisServer successor) {
        shards.set(shard, successor);
    }

    public int shardOf(String key) {
        return Math.floorMod(tagOf(key).hashCode(), shards.size());
    }

    public static String tagOf(String key) {
        return key.replaceFirst("^[^{]*\\{([^}]+)}.*", "$1");
    }

    public static List<String> keysOf(List<String> command) {
        if (SCRIPTS.contains(command.get(0))) {
            return command.subList(3, 3 + Integer.parseInt(command.get(2)));
        }
        return READS.contains(command.get(0)) ? command.subList(1, 2) : List.of();
    }

    public static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    public String uri() {
        return "redis://" + address();
    }

    private void serve(Socket socket) throws IOException {
        Wire client = new Wire(socket);
        Map<RedisServer, Wire> upstream = new HashMap<>();
        while (true) {
            List<String> command = client.readCommand();
            String reply = null;
            for (int i = 0; reply == null && i < rules.size(); i++) {
                reply = rules.get(i).apply(command);
            }
            client.write(reply != null ? reply : forward(command, upstream));
        }
    }

    private String forward(List<String> command, Map<RedisServer, Wire> upstream) throws IOException {
        List<String> keys = keysOf(command);
        RedisServer shard = shards.get(keys.isEmpty() ? 0 : shardOf(keys.get(0)));
        if (!upstream.containsKey(shard)) {
            upstream.put(shard, new Wire(own(new Socket(InetAddress.getLoopbackAddress(), shard.port()))));
        }
        String reply = upstream.get(shard).call(command);
        if (!command.get(0).equals("INFO")) {
            return reply;
        }
        return bulk(info.apply(reply.substring(reply.indexOf('\n') + 1).replaceFirst("^txt:", "")));
    }

    private Socket own(Socket socket) throws IOException {
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private void runUntilClosed(Task task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // Either end has gone.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdown();
    }

    private interface Task {
        void run() throws IOException;
    }

    /** Reads and writes whole RESP frames. */
    private static final class Wire {
        private final Socket socket;
        private final InputStream in;

        Wire(Socket socket) throws IOException {
            this.socket = socket;
            in = new BufferedInputStream(socket.getInputStream());
        }

        List<String> readCommand() throws IOException {
            List<String> words = new ArrayList<>();
            for (int count = sizeIn(line()); count > 0; count--) {
                int length = sizeIn(line());
                words.add(take(length + 2).substring(0, length));
            }
            return words;
        }

        /** Returns the reply, after any pushes that came before it. */
        String call(List<String> command) throws IOException {
            write("*" + command.size() + "\r\n"
                    + String.join("", command.stream().map(StandIn::bulk).toList()));
            StringBuilder frames = new StringBuilder();
            String frame;
            do {
                frame = frame();
                frames.append(frame);
            } while (frame.startsWith(">"));
            return frames.toString();
        }

        void write(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        }

        private String frame() throws IOException {
            String head = line();
            char type = head.charAt(0);
            StringBuilder frame = new StringBuilder(head);
            if ("$=".indexOf(type) >= 0 && sizeIn(head) >= 0) {
                frame.append(take(sizeIn(head) + 2));
            } else if ("*~>%".indexOf(type) >= 0) {
                for (int parts = sizeIn(head) * (type == '%' ? 2 : 1); parts > 0; parts--) {
                    frame.append(frame());
                }
            }
            return frame.toString();
        }

        private String line() throws IOException {
            StringBuilder line = new StringBuilder();
            while (line.isEmpty() || line.charAt(line.length() - 1) != '\n') {
                line.append(take(1));
            }
            return line.toString();
        }

        private String take(int length) throws IOException {
            byte[] bytes = in.readNBytes(length);
            if (bytes.length < length) {
                throw new EOFException();
            }
            return new String(bytes, ISO_8859_1);
        }

        private static int sizeIn(String head) {
            return Integer.parseInt(head.substring(1).strip());
        }
    }
}
