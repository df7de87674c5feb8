package dev.seawall.internal.redis;

import java.util.BitSet;
import java.util.Map;

/** Which primary owns which slots. Outside Cluster, every key is in slot 0. */
record Layout(boolean clustered, Map<Endpoint, BitSet> primaries) {
    static Layout of(Endpoint primary) {
        return new Layout(false, Map.of(primary, BitSet.valueOf(new long[] {1})));
    }
}
