package dev.seawall.internal.metrics;

import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallMetrics;
import dev.seawall.support.Fleet;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Measures the figures of the manual's pages on the kill switch and on metrics. The suite leaves it out. */
class OperationsFigures {
    private static final int NODES = 10;
    private static final int HITS = 2_000_000;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void untilEveryNodeBypasses() {
        bypass("standalone", fleet.redis().uri(), 100);
        bypass("Cluster", fleet.own(RedisCluster.start(3, 0)).uri(), 100);
        bypass(
                "no tracking",
                fleet.own(RedisServer.start("--rename-command", "HELLO", "")).uri(),
                20);
    }

    @Test
    void aLocalHitWithAndWithoutMetrics() {
        Seawall metered = fleet.node();
        new SeawallMetrics(metered).bindTo(new SimpleMeterRegistry());
        SeawallMetrics.observeLoads(metered, ObservationRegistry.create());
        List<SeawallCache<Long, String>> caches =
                List.of(rows(fleet.node()).build(id -> "row"), rows(metered).build(id -> "row"));
        double[][] nanos = new double[caches.size()][21];
        for (int round = -10; round < 21; round++) {
            for (int i = 0; i < caches.size(); i++) {
                nanos[i][Math.max(0, round)] = nanosPerHit(caches.get(i));
            }
        }
        System.out.printf("hit, in ns: plain %s; with metrics %s%n", spread(nanos[0]), spread(nanos[1]));
    }

    private void bypass(String deployment, String uri, int switches) {
        List<Seawall> nodes =
                Stream.generate(() -> fleet.node(uri)).limit(NODES + 1).toList();
        Seawall operator = nodes.get(NODES);
        List<SeawallCache<Long, String>> caches = nodes.stream()
                .limit(NODES)
                .map(node -> rows(node).build(id -> "row"))
                .toList();
        Random phase = new Random(1);
        double[] millis = new double[switches];
        for (int i = 0; i < switches; i++) {
            caches.forEach(cache -> cache.get(1L));
            pace(ofMillis(phase.nextInt(1000 / switches * 5)));
            long start = System.nanoTime();
            operator.setFleetMode(Mode.BYPASS);
            awaitMode(Mode.BYPASS, caches);
            millis[i] = (System.nanoTime() - start) / 1e6;
            operator.setFleetMode(Mode.NORMAL);
            awaitMode(Mode.NORMAL, caches);
        }
        System.out.printf("bypass on %s, in ms: %s%n", deployment, spread(millis));
        nodes.parallelStream().forEach(fleet::kill);
    }

    private static void awaitMode(Mode mode, List<SeawallCache<Long, String>> caches) {
        for (SeawallCache<Long, String> cache : caches) {
            while (cache.stats().mode() != mode) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private static double nanosPerHit(SeawallCache<Long, String> cache) {
        long length = 0;
        long start = System.nanoTime();
        for (int i = 0; i < HITS; i++) {
            length += cache.get((long) (i & 127)).length();
        }
        double nanos = (double) (System.nanoTime() - start) / HITS;
        assertThat(length).isEqualTo(3L * HITS);
        return nanos;
    }

    private static String spread(double[] samples) {
        Arrays.sort(samples);
        return "least %.1f, median %.1f, most %.1f"
                .formatted(samples[0], samples[samples.length / 2], samples[samples.length - 1]);
    }
}
