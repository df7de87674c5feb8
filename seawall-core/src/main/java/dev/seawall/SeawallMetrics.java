package dev.seawall;

import dev.seawall.internal.metrics.CacheMeters;
import dev.seawall.internal.metrics.LoadObservations;
import dev.seawall.internal.metrics.NodeMeters;
import dev.seawall.internal.node.Node;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Function;

/**
 * Publishes a node and all its caches to Micrometer, also the caches that are built later, until the node closes. Meters read
 * counters that are kept anyway, so a read costs the same with them. No key is ever a tag. This is the only class that needs
 * {@code micrometer-core}.
 *
 * <pre>{@code
 * new SeawallMetrics(seawall).bindTo(meterRegistry);
 * SeawallMetrics.observeLoads(seawall, observationRegistry);
 * }</pre>
 */
public final class SeawallMetrics implements MeterBinder {
    private final Node node;
    private final Tags tags;
    private final Function<String, ? extends Iterable<Tag>> tagsOfCache;

    /** Creates a binder whose meters have no tags but Seawall's own. */
    public SeawallMetrics(Seawall seawall) {
        this(seawall, Tags.empty(), cache -> Tags.empty());
    }

    /**
     * Creates a binder with more tags.
     *
     * @param tags for every meter, to tell two nodes in one registry apart
     * @param tagsOfCache gives a cache's name the tags for its {@code cache.*} meters, which Prometheus needs to have the same
     *     tag names as those of the application's other caches
     */
    public SeawallMetrics(Seawall seawall, Iterable<Tag> tags, Function<String, ? extends Iterable<Tag>> tagsOfCache) {
        node = Checks.given("seawall", seawall).node();
        this.tags = Tags.of(Checks.given("tags", tags));
        this.tagsOfCache = Checks.given("tagsOfCache", tagsOfCache);
    }

    /**
     * Makes each call of a loader on this node an observation named {@code seawall.load}, so that it is timed and appears in
     * the trace of the read that caused it. A later call replaces the registry.
     */
    public static void observeLoads(Seawall seawall, ObservationRegistry registry) {
        Checks.given("seawall", seawall)
                .node()
                .observeLoads(new LoadObservations(Checks.given("The registry", registry)));
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        new NodeMeters(node, tags).bindTo(registry);
        node.caches()
                .forEvery(
                        cache -> new CacheMeters(node, cache, tags, tagsOfCache.apply(cache.name())).bindTo(registry));
    }
}
