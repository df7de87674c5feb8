package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.InvalidationCounter;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Sends each command to the primary that owns its key. No call blocks, and every future completes within the
 * time-outs, usually on a Netty thread.
 */
public final class Redis {
    private static final int MAX_REDIRECTS = 12;
    private static final Duration LAYOUT_WAIT = Duration.ofMillis(50);
    private static final Duration NO_LIMIT = ChronoUnit.FOREVER.getDuration();

    private final InvalidationCounter invalidations = new InvalidationCounter();
    private final Health health;
    private final Refusals refusals;
    private final Timer timer;
    private final Connector connector;
    private final Handshake handshake;
    private final Topology topology;
    private final Duration proxyTtl;

    /** The handshake names keys that start with {@code probePrefix}, and touches none. */
    public Redis(RedisSettings settings, String probePrefix, Clock clock, Threads threads) {
        proxyTtl = settings.proxyTtl();
        health = new Health(clock);
        refusals = new Refusals(clock);
        timer = threads.timer();
        connector = settings.address().isInProcess()
                ? new InProcessConnector(settings.timeout(), clock)
                : new TcpConnector(settings, clock, threads);
        handshake = new Handshake(connector, probePrefix, proxyTtl, health, clock, timer, invalidations);
        topology = new Topology(settings.address(), connector, handshake, health, clock, timer);
    }

    /** Starts to connect. {@code onChange} runs on the timer whenever {@link #links} changes. */
    public void start(Runnable onChange) {
        topology.start(onChange);
    }

    /** Sends a command whose answer will be relied on, so only over a trusted link. */
    public CompletableFuture<Reply> ask(Command command) {
        return route(command, true, 0);
    }

    /** Sends a command that is safe on any primary, such as an invalidation. */
    public CompletableFuture<Reply> tell(Command command) {
        return route(command, false, 0);
    }

    private CompletableFuture<Reply> route(Command command, boolean needsTrust, int redirects) {
        Routes routes = topology.routes();
        Link link = routes.owner(routes.slotOf(command.key()));
        if (link != null && isUsable(link, needsTrust)) {
            return send(link, command, needsTrust, redirects);
        }
        // A primary that has just been given its first slot is a moment away from being linked and trusted.
        return redirects > 0 ? retrySoon(command, needsTrust, redirects) : failedFuture(unavailable());
    }

    private CompletableFuture<Reply> send(Link link, Command command, boolean needsTrust, int redirects) {
        return following(link.send(command), link, command, needsTrust, redirects);
    }

    private CompletableFuture<Reply> following(
            CompletableFuture<Reply> reply, Link from, Command command, boolean needsTrust, int redirects) {
        return reply.exceptionallyCompose(failure -> {
            if (!Failures.isRedirect(failure) || redirects >= MAX_REDIRECTS) {
                health.refused(from.connection().endpoint(), failure);
                refusals.note(from.connection().endpoint(), failure);
                return failedFuture(failure);
            }
            if (!Failures.is(failure, "MOVED ", "ASK ")) {
                return route(command, needsTrust, redirects + 1);
            }
            String[] words =
                    Objects.requireNonNull(Failures.serverError(failure)).split(" ", -1);
            Endpoint target = Endpoint.parse(words[2], from.connection().endpoint());
            Link to = topology.routes().at(target);
            boolean moved = words[0].equals("MOVED");
            if (moved || to == null) {
                topology.suspect(target);
            }
            if (to == null || !isUsable(to, needsTrust && moved)) {
                return retrySoon(command, needsTrust, redirects);
            }
            return moved
                    ? send(to, command, needsTrust, redirects + 1)
                    : following(to.sendAsking(command, from), to, command, needsTrust, redirects + 1);
        });
    }

    private CompletableFuture<Reply> retrySoon(Command command, boolean needsTrust, int redirects) {
        return redirects >= MAX_REDIRECTS
                ? failedFuture(unavailable())
                : timer.delay(LAYOUT_WAIT.toNanos()).thenCompose(waited -> route(command, needsTrust, redirects + 1));
    }

    private static boolean isUsable(Link link, boolean needsTrust) {
        return needsTrust ? link.isTrusted() : link.isOpen();
    }

    /** Returns whether the key's primary has an open link, trusted or not. */
    public boolean reaches(String key) {
        Link link = topology.routes().owner(slotOf(key));
        return link != null && link.isOpen();
    }

    /** Completes with whether the key's primary reports that it evicts keys that have no expiry. */
    public CompletableFuture<Boolean> evictsAnyKey(String key) {
        Link link = topology.routes().owner(slotOf(key));
        return link == null ? failedFuture(unavailable()) : link.evictsAnyKey();
    }

    /** Returns whether a shard could fail over, and lose writes, with no connection breaking. */
    public boolean isBehindProxy() {
        return handshake.foundProxy();
    }

    /** Returns how long an entry may live. Behind a proxy, only its end bounds the loss of an invalidation. */
    public Duration ttlLimit() {
        return isBehindProxy() ? proxyTtl : NO_LIMIT;
    }

    /** Returns whether an entry with this much life left was stored without the limit. Shards' clocks may differ a little. */
    public boolean isBeyondTtlLimit(long nanosLeft) {
        return isBehindProxy() && nanosLeft / 2 > proxyTtl.toNanos();
    }

    public boolean trusts(String key) {
        Link link = topology.routes().owner(slotOf(key));
        return link != null && link.isTrusted();
    }

    public boolean trustsEveryPrimary() {
        Routes routes = topology.routes();
        return routes.isComplete() && routes.owners().stream().allMatch(Link::isTrusted);
    }

    /** Returns the links to the primaries that own slots. */
    public List<Link> links() {
        return topology.routes().owners();
    }

    public Refusals refusals() {
        return refusals;
    }

    public InvalidationCounter invalidations() {
        return invalidations;
    }

    public int slotOf(String key) {
        return topology.routes().slotOf(key);
    }

    /** Returns a key in the slot that starts with the prefix: the same one on every node. */
    public String keyInSlot(String prefix, int slot) {
        if (!topology.routes().isClustered()) {
            return prefix;
        }
        return IntStream.iterate(0, suffix -> suffix + 1)
                .mapToObj(suffix -> prefix + ":" + Integer.toString(suffix, Character.MAX_RADIX))
                .filter(key -> SlotHash.getSlot(key.getBytes(UTF_8)) == slot)
                .findFirst()
                .orElseThrow();
    }

    public void layoutMayHaveChanged() {
        topology.suspect(null);
    }

    public void inUse(Link link) {
        health.recovered(Health.nameOf(link.connection().endpoint()));
    }

    /** Completes when connecting first fails after a start or a resumption; exceptionally if the settings are to blame. */
    public CompletableFuture<Void> firstFailure() {
        return health.firstFailure();
    }

    /** Returns an exception that says what last went wrong. */
    public RedisUnavailableException unavailable() {
        Routes routes = topology.routes();
        // Health hears of a closed link only at the next tick.
        for (Link link : routes.owners()) {
            Throwable reason = link.connection().closedBy();
            if (reason != null) {
                return new RedisUnavailableException(
                        Health.problem(Health.nameOf(link.connection().endpoint()), reason));
            }
        }
        return new RedisUnavailableException(
                routes.isComplete() ? "Redis is reached, and not yet shown to have every write" : health.lastProblem());
    }

    /** Closes every connection, and opens none until {@link #resume}. It blocks for as long as that takes. */
    public void suspend() {
        health.suspend();
        connector.suspend();
        // By then the topology has let go of the closed links, which would otherwise pass for a new outage.
        Futures.quietly(timer.delay(2 * Connection.TICK.toNanos())).join();
    }

    /** Completes when {@link #firstFailure} speaks of the new connections. */
    public CompletableFuture<Void> resume() {
        connector.resume();
        return CompletableFuture.runAsync(health::resume, timer);
    }

    public void close() {
        topology.stop();
        connector.close();
    }
}
