package dev.seawall.internal.read;

import dev.seawall.internal.entry.Lease;
import org.jspecify.annotations.Nullable;

/** A key that has to be loaded, and the lease to store it under if there is one. */
public record Miss<K>(Request<K> request, @Nullable Lease lease) {}
