package dev.seawall.internal.node;

import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.Writes;

/** A node's write path. */
record WriteWiring(OpenWrites open, Writes writes) {
    static WriteWiring of(Backend backend, NodeSettings settings) {
        OpenWrites open = new OpenWrites(backend, settings.transactions(), settings.outbox());
        return new WriteWiring(open, new Writes(open, backend.threads().workers()));
    }
}
