package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.sql.TrackedDataSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Seawall tells Tomcat's threads by their stacks. If it did not, every tracked entry would depend on what other requests read. */
class RequestThreadsTest {
    @RestController
    static class Probe {
        private final SqlTracking tracking;

        Probe(Seawall seawall) {
            tracking = TrackedDataSource.declare(seawall);
        }

        @GetMapping("/counts")
        String countsForALoad() {
            return String.valueOf(tracking.currentLoad() != null);
        }
    }

    @Test
    void aRequestCountsForNoLoadThoughAnUnknownTaskDoes() {
        try (WebNode web = WebNode.start(
                "redis://127.0.0.1:1",
                List.of(Probe.class),
                "seawall.local=true",
                "spring.main.web-application-type=servlet")) {
            Probe probe = web.node().bean(Probe.class);
            SeawallCache<String, String> cache = web.node()
                    .bean(Seawall.class)
                    .cache("tracked", String.class, String.class)
                    .trackSql()
                    .build(key -> "request "
                            + web.send("GET", "server", "/counts", "*/*").body() + ", task "
                            + CompletableFuture.supplyAsync(probe::countsForALoad)
                                    .join());

            assertThat(cache.get("")).isEqualTo("request false, task true");
        }
    }
}
