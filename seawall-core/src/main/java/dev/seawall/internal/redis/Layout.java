package dev.seawall.internal.redis;

import java.util.BitSet;
import java.util.Map;

/**
 * Which primary owns which slots. Outside Cluster, every key is in slot 0.
 *
 * @param aliases the other addresses by which redirects may name a primary
 */
record Layout(boolean clustered, Map<Endpoint, BitSet> primaries, Map<Endpoint, Endpoint> aliases) {
    static final Layout UNKNOWN = new Layout(false, Map.of(), Map.of());

    static Layout of(Endpoint primary) {
        return new Layout(false, Map.of(primary, BitSet.valueOf(new long[] {1})), Map.of());
    }

    Endpoint canonical(Endpoint endpoint) {
        return aliases.getOrDefault(endpoint, endpoint);
    }
}
