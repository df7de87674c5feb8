package dev.seawall.internal.node;

import dev.seawall.Outbox;
import dev.seawall.SeawallException;
import dev.seawall.Transactions;
import dev.seawall.internal.gate.GateSettings;
import dev.seawall.internal.lock.LockExceptions;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.RedisSettings;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the builder of a node settled on. */
public record NodeSettings(
        RedisSettings redis,
        Keyspace keyspace,
        GateSettings gate,
        long localBudget,
        Duration replayWait,
        LockExceptions lockExceptions,
        Function<String, SeawallException> outcomeUnknown,
        Transactions transactions,
        @Nullable Outbox outbox,
        Clock clock,
        Duration markTerm,
        Journal.Limits journal) {}
