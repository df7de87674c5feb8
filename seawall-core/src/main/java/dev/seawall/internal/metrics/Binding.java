package dev.seawall.internal.metrics;

import dev.seawall.internal.node.Node;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Set;
import java.util.function.Function;

/** Registers meters until their node closes. Those that outlived it would report an outage, and keep a successor's out. */
final class Binding {
    private final Node node;
    private final MeterRegistry registry;

    /** A registry answers a second registration with the first meter, which is not this node's to remove. */
    private final Set<Meter> others;

    Binding(Node node, MeterRegistry registry) {
        this.node = node;
        this.registry = registry;
        others = Set.copyOf(registry.getMeters());
    }

    void add(Function<MeterRegistry, Meter> registration) {
        Meter meter = registration.apply(registry);
        if (!others.contains(meter)) {
            // Not through this object, which would keep the set alive.
            MeterRegistry home = registry;
            node.onClose(() -> home.remove(meter));
        }
    }
}
