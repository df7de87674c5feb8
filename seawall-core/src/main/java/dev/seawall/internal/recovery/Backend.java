package dev.seawall.internal.recovery;

import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;

/** One node's share of the protocol, as the read and write paths use it. */
public record Backend(
        Clock clock,
        Threads threads,
        Tokens tokens,
        Redis redis,
        Generations generations,
        Tags tags,
        Leases leases,
        Marks marks,
        Journal journal) {}
