package dev.seawall.internal.cache;

/** The names of a key: in this process, as text, and in Redis; and about how much heap it takes. */
public record Address(Object identity, String text, String redisKey, int keyBytes) {}
