package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An unchanging table from keys to links. */
final class Routes {
    static final Routes NONE = new Routes(Layout.UNKNOWN, Map.of());

    private final Layout layout;
    private final boolean clustered;
    private final Map<Endpoint, Link> byEndpoint;
    private final @Nullable Link[] bySlot;
    private final List<Link> owners;
    private final boolean complete;

    Routes(Layout layout, Map<Endpoint, Link> links) {
        this.layout = layout;
        clustered = layout.clustered();
        byEndpoint = Map.copyOf(links);
        bySlot = new Link[clustered ? SlotHash.SLOT_COUNT : 1];
        layout.primaries()
                .forEach((endpoint, slots) -> slots.stream().forEach(slot -> bySlot[slot] = links.get(endpoint)));
        owners = links.values().stream()
                .filter(link -> link.slotBelow(bySlot.length) >= 0)
                .toList();
        complete = !owners.isEmpty()
                && owners.size()
                        == layout.primaries().values().stream()
                                .filter(slots -> !slots.isEmpty())
                                .count();
    }

    int slotOf(String key) {
        return clustered ? SlotHash.getSlot(key.getBytes(UTF_8)) : 0;
    }

    @Nullable
    Link owner(int slot) {
        return slot < bySlot.length ? bySlot[slot] : null;
    }

    @Nullable
    Link at(Endpoint endpoint) {
        return byEndpoint.get(layout.canonical(endpoint));
    }

    List<Link> owners() {
        return owners;
    }

    /** Returns whether every primary that owns slots has a link. */
    boolean isComplete() {
        return complete;
    }

    boolean isClustered() {
        return clustered;
    }
}
