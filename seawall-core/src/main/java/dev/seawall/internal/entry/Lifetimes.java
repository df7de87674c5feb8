package dev.seawall.internal.entry;

import java.time.Duration;

/**
 * How long one cache's things last in Redis.
 *
 * @param stale how long a value is kept past its deadline, as a backup
 * @param tombstone how long the time of a write is remembered
 * @param maxLoad how long others wait for a lease
 */
public record Lifetimes(Duration stale, Duration tombstone, Duration maxLoad) {}
