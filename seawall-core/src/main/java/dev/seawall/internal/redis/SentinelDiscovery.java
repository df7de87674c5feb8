package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Asks every Sentinel, five times a second, and believes the one with the highest epoch. Asking learns of a promotion
 * before {@code +switch-master} is published, and cannot miss one while a subscription is down.
 */
final class SentinelDiscovery implements Discovery {
    private static final Duration PERIOD = Duration.ofMillis(200);

    private record Opinion(long epoch, Endpoint primary) {}

    private final RedisAddress address;
    private final Connector connector;
    private final Timer timer;
    private final Map<Endpoint, CompletableFuture<Connection>> sentinels = new HashMap<>();
    private @Nullable Opinion believed;

    SentinelDiscovery(RedisAddress address, Connector connector, Timer timer) {
        this.address = address;
        this.connector = connector;
        this.timer = timer;
    }

    @Override
    public CompletableFuture<Layout> discover(List<Link> links) {
        List<CompletableFuture<Opinion>> answers = address.seeds().stream()
                .map(sentinel -> connectionTo(sentinel).thenCompose(this::ask))
                .toList();
        // A silent Sentinel must not hold up news from the others.
        return Discovery.firstOf(answers)
                .thenCompose(first -> timer.until(Futures.all(answers), PERIOD.toNanos() / 2))
                .thenApplyAsync(nothing -> choose(answers, !links.isEmpty()), timer);
    }

    private Layout choose(List<CompletableFuture<Opinion>> answers, boolean primaryAnswers) {
        List<Opinion> opinions = answers.stream()
                .filter(answer -> answer.isDone() && !answer.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .toList();
        Opinion newest = Collections.max(opinions, Comparator.comparingLong(Opinion::epoch));
        boolean unanimous = Collections.frequency(opinions, newest) == answers.size();
        // Epochs start again when Sentinels are set up anew, so an older one counts if nothing speaks against it.
        if (believed == null || newest.epoch() > believed.epoch() || unanimous || !primaryAnswers) {
            believed = newest;
        }
        return Layout.of(believed.primary());
    }

    private CompletableFuture<Connection> connectionTo(Endpoint sentinel) {
        return sentinels.compute(
                sentinel,
                (endpoint, known) -> known == null
                                || known.isCompletedExceptionally()
                                || (known.isDone() && !known.join().isOpen())
                        ? connector.toSentinel(endpoint)
                        : known);
    }

    /** The epoch is read first, so that the address is never older than it. */
    private CompletableFuture<Opinion> ask(Connection sentinel) {
        String name = address.primaryName();
        CompletableFuture<Long> epoch =
                sentinel.send(Command.toServer(CommandType.SENTINEL, "MASTER", name), SentinelDiscovery::epochIn);
        CompletableFuture<Endpoint> primary = sentinel.send(
                Command.toServer(CommandType.SENTINEL, "GET-MASTER-ADDR-BY-NAME", name),
                reply -> new Endpoint(text(reply.get(0)), Integer.parseInt(text(reply.get(1)))));
        return epoch.thenCombine(primary, Opinion::new);
    }

    private static long epochIn(List<Object> fields) {
        for (int i = 0; i + 1 < fields.size(); i += 2) {
            if (text(fields.get(i)).equals("config-epoch")) {
                return Long.parseLong(text(fields.get(i + 1)));
            }
        }
        throw new RedisUnavailableException("Sentinel reports no config-epoch");
    }

    private static String text(Object item) {
        return new String((byte[]) item, UTF_8);
    }

    @Override
    public Duration period() {
        return PERIOD;
    }

    @Override
    public String name() {
        return "Sentinel at " + address;
    }
}
