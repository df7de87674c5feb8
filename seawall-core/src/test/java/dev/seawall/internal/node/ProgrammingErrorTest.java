package dev.seawall.internal.node;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.testkit.FaultProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A bug is logged with its stack, and nothing else is taken for one. */
class ProgrammingErrorTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aBugWhileRedisIsAskedIsLoggedOnceAndTheReadIsAnswered() {
        AtomicBoolean broken = new AtomicBoolean();
        Seawall.Builder builder = fleet.builder();
        Internals.withTicker(builder, () -> {
            if (broken.get() && isCalledFrom("Lease")) {
                throw new ArithmeticException("a broken clock");
            }
            return System.nanoTime();
        });
        SeawallCache<Long, String> cache = rows(fleet.node(builder)).build(id -> "row " + id);
        cache.get(0L);
        broken.set(true);

        assertThat(cache.get(1L)).isEqualTo("row 1");
        assertThat(cache.get(2L)).isEqualTo("row 2");

        assertThat(log.at("ERROR")).singleElement().asString().contains("a broken clock", "Lease");
    }

    @Test
    void aBugInAChainThatNobodyAwaitsIsLogged() {
        CompletableFuture<String> reply = new CompletableFuture<>();
        Futures.detach(reply.thenApply(Integer::parseInt));
        Futures.whenDone(failedFuture(new IllegalStateException("the owner's")), (result, failure) -> {
            throw new AssertionError("the action's");
        });
        reply.complete("no number");

        assertThat(log.at("ERROR"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("the action's").doesNotContain("the owner's"),
                        line -> assertThat(line).contains("NumberFormatException"));
    }

    @Test
    void anOutageAndTheApplicationsOwnFailuresAreNoBugs() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).build(id -> {
            throw new NullPointerException("the loader's");
        });
        assertThatThrownBy(() -> cache.get(1L)).hasMessage("the loader's");
        assertThat(node.lock("job").callAsync(ofSeconds(5), held -> failedFuture(new NullPointerException())))
                .failsWithin(ofSeconds(10));

        link.refuse();
        awaitOutage(node);
        assertThatThrownBy(() -> cache.get(2L)).hasMessage("the loader's");
        cache.invalidate(2L);
        link.restore();
        awaitRedis(node);
        fleet.kill(node);

        assertThat(log.at("ERROR")).isEmpty();
    }

    private static boolean isCalledFrom(String className) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith("." + className)));
    }
}
