package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FaultNetworkTest {
    @AutoClose
    private final RedisServer first = RedisServer.start();

    @AutoClose
    private final RedisServer second = RedisServer.start();

    @AutoClose
    private final FaultNetwork network = new FaultNetwork();

    @Test
    void aCutAlsoCoversServersThatAreReachedLater() throws IOException {
        try (Client early = connect(first)) {
            network.cut();
            try (Client late = connect(second)) {
                early.send("PING");
                late.send("PING");
                early.assertSilent();
                late.assertSilent();
                network.restore();
                assertThat(early.receive()).isEqualTo("PONG");
                assertThat(late.receive()).isEqualTo("PONG");
            }
        }
    }

    @Test
    void oneLinkFailsAlone() throws IOException {
        network.proxy(first.port()).cut();
        try (Client cut = connect(first);
                Client sound = connect(second)) {
            cut.send("PING");
            cut.assertSilent();
            assertThat(sound.call("PING")).isEqualTo("PONG");
            network.reset();
            cut.assertReset();
            sound.assertReset();
        }
    }

    @Test
    void opensNoLinkOnceClosed() {
        network.close();
        assertThatThrownBy(() -> network.route(first.port())).hasMessageContaining("closed");
    }

    private Client connect(RedisServer server) throws IOException {
        return new Client(network.route(server.port()));
    }
}
