package dev.seawall.internal.node;

import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.write.Invalidator;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.Writes;

/** A node's write path. */
record WriteWiring(OpenWrites open, Writes writes) {
    static WriteWiring of(
            Clock clock,
            Threads threads,
            Tokens tokens,
            Redis redis,
            Generations generations,
            Journal journal,
            Marks marks,
            NodeSettings settings) {
        Invalidator invalidator = new Invalidator(redis, journal, generations, clock, threads);
        OpenWrites open =
                new OpenWrites(marks, invalidator, clock, threads, tokens, settings.transactions(), settings.outbox());
        return new WriteWiring(open, new Writes(open, marks, journal, clock, tokens, threads));
    }

    static WriteWiring of(Backend b, NodeSettings settings) {
        return of(b.clock(), b.threads(), b.tokens(), b.redis(), b.generations(), b.journal(), b.marks(), settings);
    }
}
