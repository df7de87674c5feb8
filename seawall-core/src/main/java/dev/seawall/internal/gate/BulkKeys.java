package dev.seawall.internal.gate;

import java.util.List;

/** The identities of a bulk load's keys, in the place of one key's. A plain list could be a key itself. */
public record BulkKeys(List<Object> keys) {
    static List<Object> in(Object key) {
        return key instanceof BulkKeys bulk ? bulk.keys : List.of(key);
    }
}
