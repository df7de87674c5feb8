package dev.seawall.internal.redis;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one link open to each primary. This is the breaker around Redis: a key whose primary has no link is not sent
 * anywhere, and the attempts to reconnect are the probes. All but {@link #routes}, {@link #suspect} and
 * {@link #stop} runs on the timer.
 */
final class Topology {
    private static final Duration RETRY = Duration.ofMillis(200);

    private final RedisAddress address;
    private final Connector connector;
    private final Handshake handshake;
    private final Health health;
    private final Clock clock;
    private final Timer timer;

    private final Map<Endpoint, Link> links = new HashMap<>();
    private final Set<Endpoint> connecting = new HashSet<>();
    private final Map<Endpoint, Long> attemptedAt = new HashMap<>();

    /** Slots that a trusted primary gave away, until their new owner's link takes note. */
    private final Map<Endpoint, BitSet> handedOver = new HashMap<>();

    private Layout layout = Layout.UNKNOWN;
    private @Nullable Discovery discovery;
    private boolean discovering;
    private int exhaustions = Heap.exhaustions();
    private long discoveredAt = Clock.NEVER;
    private Runnable onChange = () -> {};

    private volatile Routes routes = Routes.NONE;
    private volatile boolean stopped;
    private volatile boolean suspected;
    private volatile @Nullable Endpoint informant;

    Topology(RedisAddress address, Connector connector, Handshake handshake, Health health, Clock clock, Timer timer) {
        Heap.initialize(Failures.class, Health.class, Misconfiguration.class);
        this.address = address;
        this.connector = connector;
        this.handshake = handshake;
        this.health = health;
        this.clock = clock;
        this.timer = timer;
    }

    void start(Runnable onChange) {
        timer.execute(() -> {
            this.onChange = onChange;
            if (address.usesSentinel()) {
                discovery = new SentinelDiscovery(address, connector, timer);
            } else if (address.seeds().size() > 1) {
                discovery = new ClusterDiscovery(address, connector);
            } else {
                layout = Layout.of(address.seeds().get(0));
            }
            maintain();
        });
        timer.every(Connection.TICK, unlessStopped(this::maintain));
    }

    /** From here on, a closed link is no outage, and is not replaced. */
    void stop() {
        stopped = true;
    }

    Routes routes() {
        return routes;
    }

    /** Asks for the layout to be read again, if possible from a primary that is known to have gained a slot. */
    void suspect(@Nullable Endpoint newOwner) {
        informant = newOwner;
        suspected = true;
    }

    private void maintain() {
        if (exhaustions != Heap.exhaustions()) {
            startAfresh();
        }
        boolean lostLink = links.entrySet().removeIf(entry -> {
            Throwable reason = entry.getValue().connection().closedBy();
            if (reason != null) {
                // One that the heap ran out under has ended, and nobody may have closed it yet.
                entry.getValue().close(reason);
                health.failed(Health.nameOf(entry.getKey()), reason);
            }
            return reason != null;
        });
        if (lostLink) {
            publish();
        }
        layout.primaries().keySet().forEach(this::connectIfDue);
        discoverIfDue();
    }

    /** The attempts that the heap ran out under may never end. If one does, it is ignored. */
    private void startAfresh() {
        exhaustions = Heap.exhaustions();
        connecting.clear();
        discovering = false;
        if (discovery != null) {
            discovery.forgetConnections();
        }
    }

    private void connectIfDue(Endpoint primary) {
        long now = clock.now();
        if (links.containsKey(primary)
                || now - attemptedAt.getOrDefault(primary, Clock.NEVER) < RETRY.toNanos()
                || !connecting.add(primary)) {
            return;
        }
        attemptedAt.put(primary, now);
        int exhaustionsBefore = exhaustions;
        Futures.detach(handshake
                .open(primary)
                .whenCompleteAsync(
                        (link, failure) -> {
                            if (exhaustions != exhaustionsBefore) {
                                if (failure == null) {
                                    link.connection().close();
                                }
                                return;
                            }
                            connecting.remove(primary);
                            if (failure == null) {
                                adopt(primary, link);
                            } else if (layout.primaries().containsKey(primary)) {
                                handedOver.remove(primary);
                                health.failed(Health.nameOf(primary), failure);
                            }
                        },
                        this::onTimer));
    }

    private void adopt(Endpoint primary, Link link) {
        if (discovery == null && link.server().clustered()) {
            discovery = new ClusterDiscovery(address, connector);
            layout = Layout.UNKNOWN;
            attemptedAt.clear();
            discoverIfDue();
        }
        if (layout.primaries().containsKey(primary)) {
            if (discovery instanceof Quorum quorum) {
                link.replicas().answerTo(quorum);
            }
            links.put(primary, link);
            publish();
        } else {
            link.connection().close();
        }
    }

    private void discoverIfDue() {
        if (discovery == null || discovering) {
            return;
        }
        Duration period = suspected ? Duration.ZERO : routes.isComplete() ? discovery.period() : RETRY;
        if (clock.now() - discoveredAt < period.toNanos()) {
            return;
        }
        String source = discovery.name();
        discovering = true;
        suspected = false;
        int exhaustionsBefore = exhaustions;
        Futures.detach(discovery
                .discover(linksToAsk())
                .whenCompleteAsync(
                        (found, failure) -> {
                            if (exhaustions != exhaustionsBefore) {
                                return;
                            }
                            discovering = false;
                            discoveredAt = clock.now();
                            if (failure == null) {
                                health.recovered(source);
                                apply(found);
                            } else if (links.isEmpty()) {
                                health.failed(source, failure);
                            } else {
                                health.cannotAsk(source, failure);
                            }
                        },
                        this::onTimer));
    }

    private void onTimer(Runnable task) {
        timer.execute(unlessStopped(task));
    }

    private Runnable unlessStopped(Runnable task) {
        return () -> {
            if (!stopped) {
                task.run();
            }
        };
    }

    private List<Link> linksToAsk() {
        // A primary that is cut off from its cluster still answers, with an old layout, but fails its heartbeats.
        List<Link> trusted = links.values().stream().filter(Link::isTrusted).toList();
        List<Link> open = new ArrayList<>(trusted.isEmpty() ? links.values() : trusted);
        Collections.shuffle(open);
        Endpoint newOwner = informant;
        informant = null;
        Link informed = newOwner == null ? null : routes.at(newOwner);
        if (informed != null) {
            open.add(0, informed);
        }
        return open;
    }

    private void apply(Layout found) {
        if (found.equals(layout)) {
            return;
        }
        noteMigrations(found);
        for (Endpoint former : layout.primaries().keySet()) {
            if (!found.primaries().containsKey(former)) {
                Link link = links.remove(former);
                if (link != null) {
                    link.connection().close();
                }
                attemptedAt.remove(former);
                handedOver.remove(former);
                handshake.forget(former);
                health.forget(Health.nameOf(former));
            }
        }
        layout = found;
        publish();
        found.primaries().keySet().forEach(this::connectIfDue);
    }

    /** A primary that keeps some slots gave the others away by migration. After a failover it keeps none. */
    private void noteMigrations(Layout found) {
        BitSet given = new BitSet();
        links.forEach((endpoint, link) -> {
            BitSet before = layout.primaries().get(endpoint);
            BitSet after = found.primaries().get(endpoint);
            if (link.isTrusted() && before != null && after != null && !after.isEmpty()) {
                BitSet lost = (BitSet) before.clone();
                lost.andNot(after);
                given.or(lost);
            }
        });
        found.primaries().forEach((endpoint, slots) -> {
            if (given.intersects(slots)) {
                handedOver.computeIfAbsent(endpoint, gainer -> new BitSet()).or(given);
            }
        });
    }

    private void publish() {
        links.forEach((endpoint, link) -> {
            BitSet owned = layout.primaries().getOrDefault(endpoint, new BitSet());
            BitSet inherited = handedOver.remove(endpoint);
            link.assign(owned, inherited != null && owned.stream().allMatch(inherited::get));
        });
        routes = new Routes(layout, links);
        onChange.run();
    }
}
