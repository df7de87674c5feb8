package dev.seawall.internal.cache;

/** The two names of a key: in this process, and in Redis. */
public record Address(Object identity, String redisKey) {}
