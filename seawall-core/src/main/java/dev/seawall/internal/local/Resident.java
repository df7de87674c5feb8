package dev.seawall.internal.local;

import dev.seawall.internal.generation.EntryGenerations;

/**
 * What the eviction policy knows of a kept copy. It is equal only to itself, so that a late eviction cannot take a later copy.
 * Its hash is that of its cache and key, which is how the policy remembers a key's popularity from one copy to the next.
 */
final class Resident implements Comparable<Resident> {
    final CopyStore<?> store;
    final Object identity;
    final EntryGenerations generations;
    final boolean isAbsent;

    /** Set before it is published. */
    int paidForTags;

    // Its store's lock guards writes of these.
    volatile int weight;
    volatile boolean isRemoved;

    /** When this node last had Redis read the key. */
    volatile long touchedAt;

    private final int hash;

    Resident(CopyStore<?> store, Object identity, Copy<?> copy, long now) {
        this.store = store;
        this.identity = identity;
        generations = copy.generations();
        isAbsent = copy.isAbsent();
        touchedAt = now;
        hash = store.hashCode() + identity.hashCode();
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Any order keeps a hash map quick when many keys have one hash. */
    @Override
    public int compareTo(Resident other) {
        return Integer.compare(System.identityHashCode(this), System.identityHashCode(other));
    }
}
