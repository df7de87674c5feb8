package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;

/** A connection that stays open, as the default user. */
final class Client implements AutoCloseable {
    private final Socket socket;
    private final RespConnection connection;

    Client(int port) throws IOException {
        this(new Socket(Loopback.address(port).getAddress(), port));
    }

    Client(Socket socket) throws IOException {
        this.socket = socket;
        connection = new RespConnection(socket);
    }

    void send(String... command) throws IOException {
        connection.send(RespConnection.encode(command));
    }

    Object receive() throws IOException {
        return RespConnection.decode(connection.receive());
    }

    Object call(String... command) throws IOException {
        send(command);
        return receive();
    }

    void assertSilent() throws IOException {
        int timeout = socket.getSoTimeout();
        socket.setSoTimeout(150);
        assertThatThrownBy(this::receive).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(timeout);
    }

    void assertReset() {
        assertThatThrownBy(this::receive).isInstanceOf(SocketException.class).hasMessageContaining("reset");
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
