package dev.seawall.internal.read;

/** A key that has to be loaded, and the lease to store it under if there is one. */
record Miss<K>(K key, Address address, @Nullable Lease lease) {}
