package dev.seawall.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The least RESP2 client that can set up and inspect a server, so that the testkit brings no client of its own. */
final class RespConnection implements Closeable {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final String CRLF = "\r\n";

    private final Socket socket;
    private final DataInputStream in;
    private final OutputStream out;

    RespConnection(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new BufferedOutputStream(socket.getOutputStream());
    }

    static RespConnection open(int port) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(Loopback.address(port), TIMEOUT_MILLIS);
            return new RespConnection(socket);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static byte[][] encode(String... command) {
        return Stream.of(command).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    /** Replaces the byte arrays of a reply with text. */
    static @Nullable Object decode(@Nullable Object reply) {
        if (reply instanceof List<?> items) {
            return items.stream().map(RespConnection::decode).toList();
        }
        return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply;
    }

    @Nullable
    Object call(String... command) throws IOException {
        return exchange(encode(command));
    }

    @Nullable
    Object exchange(byte[]... command) throws IOException {
        send(command);
        return receive();
    }

    void send(byte[]... command) throws IOException {
        out.write(("*" + command.length + CRLF).getBytes(UTF_8));
        for (byte[] word : command) {
            out.write(("$" + word.length + CRLF).getBytes(UTF_8));
            out.write(word);
            out.write(CRLF.getBytes(UTF_8));
        }
        out.flush();
    }

    /** The next reply: a {@code Long}, a {@code byte[]}, a list of replies, or null. */
    @Nullable
    Object receive() throws IOException {
        byte type = in.readByte();
        String line = readLine();
        return switch (type) {
            case '+' -> line.getBytes(UTF_8);
            case '-' -> throw new RedisErrorException(line);
            case ':' -> Long.valueOf(line);
            case '$' -> line.equals("-1") ? null : readBytes(Integer.parseInt(line));
            case '*' -> line.equals("-1") ? null : readList(Integer.parseInt(line));
            default -> throw new IOException("Not a RESP2 reply: " + (char) type + line);
        };
    }

    private byte[] readBytes(int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        in.skipNBytes(CRLF.length());
        return bytes;
    }

    private List<@Nullable Object> readList(int size) throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            items.add(receive());
        }
        return items;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte next = in.readByte(); next != '\r'; next = in.readByte()) {
            line.write(next);
        }
        in.skipNBytes(1);
        return line.toString(UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
