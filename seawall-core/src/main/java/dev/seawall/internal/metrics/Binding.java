package dev.seawall.internal.metrics;

import dev.seawall.internal.node.Node;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Registers meters until their node closes. Those that outlived it would report an outage, and keep a successor's out.
 *
 * <p>A registry answers a second registration with the first meter, which is not this node's to remove. So a listener tells
 * which meters are new. To search the registry for each cache would take seconds with a thousand of them.
 */
final class Binding {
    /** Guarded by itself. A listener cannot be taken off, so each registry gets only one. */
    private static final Set<MeterRegistry> listenedTo = Collections.newSetFromMap(new WeakHashMap<>());

    /** Set while the thread is in {@link #add}. */
    private static final ThreadLocal<@Nullable List<Meter>> created = new ThreadLocal<>();

    private final Node node;
    private final MeterRegistry registry;

    Binding(Node node, MeterRegistry registry) {
        this.node = node;
        this.registry = registry;
        synchronized (listenedTo) {
            if (listenedTo.add(registry)) {
                registry.config().onMeterAdded(Binding::noteCreated);
            }
        }
    }

    void add(Function<MeterRegistry, Meter> registration) {
        List<Meter> meters = new ArrayList<>();
        created.set(meters);
        try {
            Meter meter = registration.apply(registry);
            if (meters.contains(meter)) {
                node.onClose(() -> registry.remove(meter));
            }
        } finally {
            created.remove();
        }
    }

    private static void noteCreated(Meter meter) {
        List<Meter> meters = created.get();
        if (meters != null) {
            meters.add(meter);
        }
    }
}
