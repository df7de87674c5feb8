package dev.seawall.cli.memory;

import org.jspecify.annotations.Nullable;

/**
 * One key, as measured.
 *
 * @param valueBytes the length of a string, or 0 for a hash
 * @param memoryBytes what {@code MEMORY USAGE} reports, or the key and value alone where that is refused
 * @param encoding null where {@code OBJECT} is refused
 * @param ttlMillis negative if it never expires
 */
record KeySample(
        String name,
        int keyBytes,
        long valueBytes,
        long memoryBytes,
        @Nullable String encoding,
        long ttlMillis) {}
