package dev.seawall.internal.redis;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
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
 * anywhere, and the attempts to reconnect are the probes. All but {@link #routes} and {@link #suspect} runs on the
 * timer.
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

    private Layout layout = new Layout(false, Map.of());
    private @Nullable Discovery discovery;
    private boolean discovering;
    private long discoveredAt = Clock.NEVER;
    private Runnable onChange = () -> {};

    private volatile Routes routes = Routes.NONE;
    private volatile boolean suspected;
    private volatile @Nullable Endpoint informant;

    Topology(RedisAddress address, Connector connector, Handshake handshake, Health health, Clock clock, Timer timer) {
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
                discovery = new ClusterDiscovery(address.seeds(), connector);
            } else {
                layout = Layout.of(address.seeds().get(0));
            }
            maintain();
        });
        timer.every(Connection.TICK, this::maintain);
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
        boolean lostLink = links.entrySet().removeIf(entry -> {
            Throwable reason = entry.getValue().connection().closedBy();
            if (reason != null) {
                health.failed(entry.getKey(), reason);
            }
            return reason != null;
        });
        if (lostLink) {
            publish();
        }
        layout.primaries().keySet().forEach(this::connectIfDue);
        discoverIfDue();
    }

    private void connectIfDue(Endpoint primary) {
        long now = clock.now();
        if (links.containsKey(primary)
                || now - attemptedAt.getOrDefault(primary, Clock.NEVER) < RETRY.toNanos()
                || !connecting.add(primary)) {
            return;
        }
        attemptedAt.put(primary, now);
        Futures.detach(handshake
                .open(primary)
                .whenCompleteAsync(
                        (link, failure) -> {
                            connecting.remove(primary);
                            if (failure == null) {
                                adopt(primary, link);
                            } else if (layout.primaries().containsKey(primary)) {
                                handedOver.remove(primary);
                                health.failed(primary, failure);
                            }
                        },
                        timer));
    }

    private void adopt(Endpoint primary, Link link) {
        if (discovery == null && link.server().clustered()) {
            discovery = new ClusterDiscovery(address.seeds(), connector);
            layout = new Layout(true, Map.of());
            attemptedAt.clear();
            discoverIfDue();
        }
        if (layout.primaries().containsKey(primary)) {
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
        discovering = true;
        suspected = false;
        Futures.detach(discovery
                .discover(linksToAsk())
                .whenCompleteAsync(
                        (found, failure) -> {
                            discovering = false;
                            discoveredAt = clock.now();
                            if (failure == null) {
                                health.forget(address);
                                apply(found);
                            } else if (links.isEmpty()) {
                                health.failed(address, failure);
                            }
                        },
                        timer));
    }

    private List<Link> linksToAsk() {
        List<Link> open = new ArrayList<>(links.values());
        Collections.shuffle(open);
        Link informed = links.get(informant);
        informant = null;
        if (informed != null) {
            Collections.swap(open, 0, open.indexOf(informed));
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
                health.forget(former);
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
