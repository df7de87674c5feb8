package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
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
final class SentinelDiscovery implements Discovery, Quorum {
    private static final Duration PERIOD = Duration.ofMillis(200);

    private record Opinion(long epoch, Endpoint primary) {}

    /**
     * One Sentinel's answer.
     *
     * @param replacing the primary that it is failing over, if any
     * @param silence how long ago the primary last answered it
     * @param replicas how many replicas it knows of, dead or alive
     */
    private record Report(Opinion opinion, @Nullable Endpoint replacing, Duration silence, int replicas) {
        static Report of(Map<String, String> state, Endpoint primary) {
            String epoch = state.get("config-epoch");
            if (epoch == null) {
                throw new RedisUnavailableException("Sentinel reports no config-epoch");
            }
            return new Report(
                    new Opinion(Long.parseLong(epoch), primary),
                    state.getOrDefault("flags", "").contains("failover_in_progress")
                            ? new Endpoint(
                                    state.getOrDefault("ip", ""), Integer.parseInt(state.getOrDefault("port", "0")))
                            : null,
                    Duration.ofMillis(Long.parseLong(state.getOrDefault("last-ok-ping-reply", "0"))),
                    Integer.parseInt(state.getOrDefault("num-slaves", "0")));
        }
    }

    private final RedisAddress address;
    private final Connector connector;
    private final Timer timer;
    private final Map<Endpoint, CompletableFuture<Connection>> sentinels = new HashMap<>();
    private @Nullable Opinion believed;
    private volatile List<Report> lastReports = List.of();

    SentinelDiscovery(RedisAddress address, Connector connector, Timer timer) {
        this.address = address;
        this.connector = connector;
        this.timer = timer;
    }

    @Override
    public CompletableFuture<Layout> discover(List<Link> links) {
        return askAll().thenApplyAsync(reports -> choose(reports, !links.isEmpty()), timer);
    }

    @Override
    public CompletableFuture<Long> lastSaw(Connection primary, long now) {
        Endpoint server = primary.endpoint();
        return askAll().thenApply(reports -> {
            if (!isInRole(server, reports)) {
                return Clock.NEVER;
            }
            List<Long> sightings = reports.stream()
                    .filter(report -> report.opinion().primary().equals(server))
                    .map(report -> now - report.silence().toNanos())
                    .toList();
            return Quorum.latestOfHalf(sightings, address.seeds().size());
        });
    }

    @Override
    public boolean vouchesFor(Endpoint primary, int replicas) {
        List<Report> reports = lastReports;
        return !reports.isEmpty()
                && isInRole(primary, reports)
                && (2 * reports.size() >= address.seeds().size()
                        || reports.stream().allMatch(report -> report.replicas() <= replicas));
    }

    private static boolean isInRole(Endpoint primary, List<Report> reports) {
        return newestOf(reports).primary().equals(primary) && !isBeingReplaced(primary, reports);
    }

    /** Completes with at least one report. */
    private CompletableFuture<List<Report>> askAll() {
        List<CompletableFuture<Report>> answers = address.seeds().stream()
                .map(sentinel -> connectionTo(sentinel).thenCompose(this::ask))
                .toList();
        // A silent Sentinel must not hold up news from the others.
        return Discovery.firstOf(answers)
                .thenCompose(first -> timer.until(Futures.all(answers), PERIOD.toNanos() / 2))
                .thenApply(nothing -> answers.stream()
                        .filter(answer -> answer.isDone() && !answer.isCompletedExceptionally())
                        .map(CompletableFuture::join)
                        .toList());
    }

    private static Opinion newestOf(List<Report> reports) {
        return reports.stream()
                .map(Report::opinion)
                .max(Comparator.comparingLong(Opinion::epoch))
                .orElseThrow();
    }

    private static boolean isBeingReplaced(Endpoint primary, List<Report> reports) {
        return reports.stream().anyMatch(report -> primary.equals(report.replacing()));
    }

    private Layout choose(List<Report> reports, boolean primaryAnswers) {
        lastReports = reports;
        Opinion newest = newestOf(reports);
        if (believed == null && isBeingReplaced(newest.primary(), reports)) {
            // Its heir may have left it already, and a node that never saw that replica would not wait for it.
            throw new RedisUnavailableException("a failover is under way");
        }
        boolean unanimous = reports.size() == address.seeds().size()
                && reports.stream().map(Report::opinion).allMatch(newest::equals);
        // Epochs start again when Sentinels are set up anew, so an older one counts if nothing speaks against it.
        if (believed == null || newest.epoch() > believed.epoch() || unanimous || !primaryAnswers) {
            believed = newest;
        }
        return Layout.of(believed.primary());
    }

    @Override
    public void forgetConnections() {
        sentinels.values().forEach(known -> Futures.detach(known.thenAccept(Connection::close)));
        sentinels.clear();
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
    private CompletableFuture<Report> ask(Connection sentinel) {
        String name = address.primaryName();
        CompletableFuture<Map<String, String>> state =
                sentinel.send(Command.toServer(CommandType.SENTINEL, "MASTER", name), SentinelDiscovery::fieldsOf);
        CompletableFuture<Endpoint> primary = sentinel.send(
                Command.toServer(CommandType.SENTINEL, "GET-MASTER-ADDR-BY-NAME", name), SentinelDiscovery::addressIn);
        return state.thenCombine(primary, Report::of);
    }

    private static Map<String, String> fieldsOf(List<Object> reply) {
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i + 1 < reply.size(); i += 2) {
            fields.put(text(reply.get(i)), text(reply.get(i + 1)));
        }
        return fields;
    }

    private static Endpoint addressIn(List<Object> reply) {
        if (reply.isEmpty()) {
            throw new Misconfiguration.Found("it monitors no primary of that name");
        }
        return new Endpoint(text(reply.get(0)), Integer.parseInt(text(reply.get(1))));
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
