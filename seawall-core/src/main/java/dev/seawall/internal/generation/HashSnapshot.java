package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Link;
import java.util.Map;

/**
 * One read of the generations hash, for the features that keep fields of their own in it.
 *
 * @param link where it was read, which can convert the times in it
 */
public record HashSnapshot(Map<String, String> fields, Link link) {}
