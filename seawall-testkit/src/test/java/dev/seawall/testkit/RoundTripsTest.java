package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.net.URI;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedisExtension.class)
class RoundTripsTest {
    @Test
    void countsOnlyTheWavesThatACallWaitsFor(RedisServer redis) throws IOException {
        try (RoundTrips trips = RoundTrips.to(redis);
                Client client = new Client(URI.create(trips.uri()).getPort())) {
            assertThat(count(trips, () -> client.send("PING"))).as("unawaited").isZero();
            client.receive();

            assertThat(count(trips, () -> {
                        client.send("PING");
                        client.send("PING");
                        client.receive();
                        client.receive();
                    }))
                    .as("pipelined")
                    .isOne();

            assertThat(count(trips, () -> {
                        client.call("PING");
                        client.call("PING");
                    }))
                    .as("one after the other")
                    .isEqualTo(2);
        }
    }

    private static int count(RoundTrips trips, ThrowingCallable call) {
        return trips.count(() -> assertThatCode(call).doesNotThrowAnyException());
    }
}
