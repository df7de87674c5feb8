package dev.seawall;

/**
 * A key that this node reads often.
 *
 * @param cache the name of its cache
 * @param key the text that it has in Redis
 * @param readsPerSecond an estimate for the last half minute, in which later reads weigh more
 */
public record HotKey(String cache, String key, double readsPerSecond) {}
