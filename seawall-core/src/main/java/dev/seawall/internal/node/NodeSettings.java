package dev.seawall.internal.node;

/** What the builder of a node settled on. */
public record NodeSettings(
        RedisSettings redis,
        Keyspace keyspace,
        GateSettings gate,
        Duration replayWait,
        Transactions transactions,
        LongSupplier ticker,
        Duration markTerm,
        Journal.Limits journal) {}
