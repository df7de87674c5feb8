package dev.seawall.internal.write;

import dev.seawall.Outbox;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.runtime.Watchdog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's unfinished writes, and the threads and transactions that they belong to. It keeps their marks alive. */
public final class OpenWrites {
    private static final Logger log = LoggerFactory.getLogger(OpenWrites.class);

    /** A scope that is never closed must not keep its keys out of the cache for ever. */
    private static final Duration LONGEST_WRITE = Duration.ofHours(1);

    private static final Duration POLL = Duration.ofMillis(10);
    private static final int RENEWALS_PER_TERM = 4;

    /** Counts the open writes that name a tag. While there is none, a hit asks no thread-local. */
    final AtomicInteger tagWrites = new AtomicInteger();

    private final Marks marks;
    private final Invalidator invalidator;
    private final Clock clock;
    private final Threads threads;
    private final Tokens tokens;
    private final Transactions transactions;
    private final @Nullable Outbox outbox;
    private final AtomicBoolean outboxFailing = new AtomicBoolean();
    private final UncommittedSql uncommittedSql = new UncommittedSql();
    private final Set<Write> open = ConcurrentHashMap.newKeySet();
    private final Map<Transaction, Write> byTransaction = new ConcurrentHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<@Nullable Write> byThread = new ThreadLocal<>();

    public OpenWrites(
            Marks marks,
            Invalidator invalidator,
            Clock clock,
            Threads threads,
            Tokens tokens,
            Transactions transactions,
            @Nullable Outbox outbox) {
        this.marks = marks;
        this.invalidator = invalidator;
        this.clock = clock;
        this.threads = threads;
        this.tokens = tokens;
        this.transactions = transactions;
        this.outbox = outbox;
        threads.timer().every(marks.term().dividedBy(4 * RENEWALS_PER_TERM), this::renew);
    }

    public @Nullable Transaction transaction() {
        return transactions.current();
    }

    /** Returns what the calling thread reads the database through. */
    public @Nullable Transaction view() {
        return transactions.currentView();
    }

    /** Returns a number that changes when the calling thread may have read uncommitted rows. */
    public int doubts() {
        return transactions.doubts();
    }

    public boolean isOutboxStatement(String sql) {
        return outbox != null && outbox.isOwnStatement(sql);
    }

    public UncommittedSql uncommittedSql() {
        return uncommittedSql;
    }

    /** Returns whether the calling thread is inside a write scope, and may therefore see uncommitted rows. */
    public boolean isInScope() {
        return ofThread() != null;
    }

    /** Returns whether the calling thread has itself announced a change of the key that has not ended. */
    public boolean isWriting(CacheGroup cache, Object identity, EntryGenerations generations) {
        if (cache.tracksSql() && (uncommittedSql.isOnThisThread() || transactions.mayHoldUnflushedChanges())) {
            return true;
        }
        // The counters first, since an entry's tags are seldom in the processor's cache.
        if (cache.openWrites().get() == 0 && (tagWrites.get() == 0 || !generations.hasTags())) {
            return false;
        }
        Transaction transaction = transaction();
        Write ofTransaction = transaction == null ? null : byTransaction.get(transaction);
        Write ofThread = ofThread();
        return (ofTransaction != null && ofTransaction.covers(cache, identity, generations))
                || (ofThread != null && ofThread.covers(cache, identity, generations));
    }

    /** Returns the tags whose change the calling thread has itself announced, and not ended. */
    public Set<Tag> tagsBeingWritten() {
        if (tagWrites.get() == 0) {
            return Set.of();
        }
        Transaction transaction = transaction();
        return Stream.of(transaction == null ? null : byTransaction.get(transaction), ofThread())
                .filter(Objects::nonNull)
                .flatMap(write -> write.tags().stream())
                .collect(Collectors.toSet());
    }

    /** Counts as users do, without the writes that have returned and whose end is in flight. */
    public int count() {
        return (int) open.stream().filter(write -> !write.hasReturned()).count();
    }

    /** Returns whether no write is open, and none has its end in flight. */
    public boolean isIdle() {
        return open.isEmpty();
    }

    /** Returns when the oldest open write began, if there is one. */
    public OptionalLong oldest() {
        return open.stream().mapToLong(Write::begunAt).min();
    }

    /** Completes when the node {@linkplain #isIdle is idle}, or fails when the timer stops. */
    public CompletableFuture<Void> allEnded() {
        return open.isEmpty()
                ? Futures.done()
                : threads.timer().delay(POLL.toNanos()).thenCompose(waited -> allEnded());
    }

    /** Sends the clears and unmarked tags of the writes that are still open as the node closes. */
    public CompletableFuture<Void> abandon() {
        return Futures.all(open.stream().map(Write::sendUnmarked).toList());
    }

    /** Joins the ambient write, or begins one that is the calling thread's until it is closed. */
    public Scope enter() {
        Write ambient = ambient();
        if (ambient != null && ambient.hold()) {
            return new Scope(ambient, Scope.Kind.JOINED, this);
        }
        Write write = begin();
        try {
            byThread.set(write);
            return new Scope(write, Scope.Kind.OWNER, this);
        } catch (OutOfMemoryError failure) {
            write.orphan();
            throw failure;
        }
    }

    /** Returns the write of the ambient transaction, which begins on first use, or else of the enclosing scope. */
    @Nullable
    Write ambient() {
        threads.ensureOpen();
        Transaction transaction = transaction();
        if (transaction == null) {
            return ofThread();
        }
        Write known = byTransaction.get(transaction);
        if (known != null && !known.hasEnded()) {
            return known;
        }
        Write write = newWrite(transaction, null);
        transaction.afterCompletion(committed -> endWith(transaction, write, committed));
        byTransaction.put(transaction, write);
        open.add(write);
        return write;
    }

    /** If a transaction has begun lazily during a write, keeps the write open until that transaction ends. */
    void extendToLateTransaction(Write write) {
        Transaction transaction = byThread.get() == write ? transaction() : null;
        if (transaction != null && transaction.beginsLazily() && write.hold()) {
            write.dropValues();
            byTransaction.putIfAbsent(transaction, write);
            transaction.afterCompletion(committed -> endWith(transaction, write, committed));
        }
    }

    private void endWith(Transaction transaction, Write write, boolean committed) {
        byTransaction.remove(transaction, write);
        CompletableFuture<Void> confirmed = write.endTransaction(committed, transaction.wasPartlyRolledBack());
        transaction.beforeReturn(() -> Futures.join(confirmed));
    }

    /** Begins a write that belongs to no thread and no transaction. */
    public Scope beginAsync() {
        return new Scope(begin(), Scope.Kind.ASYNC, this);
    }

    long now() {
        return clock.now();
    }

    Write begin() {
        return begin(null);
    }

    /** The outbox may store its rows through the connection. The caller ends the write. */
    Write begin(@Nullable AutoCloseable connection) {
        threads.ensureOpen();
        Write write = newWrite(null, connection);
        open.add(write);
        return write;
    }

    private Write newWrite(@Nullable Transaction transaction, @Nullable AutoCloseable connection) {
        OutboxRows rows = outbox == null ? null : new OutboxRows(outbox, outboxFailing, connection);
        return new Write(this, marks, invalidator, clock, transaction, rows, tokens.next());
    }

    boolean canChangeRowsIn(Transaction transaction) {
        return transaction.equals(transaction()) && !transaction.isReadOnly();
    }

    void remove(Write write) {
        open.remove(write);
    }

    /** Makes a write stop being the calling thread's. It stays open. */
    void unbind(Write write) {
        if (byThread.get() == write) {
            // Cheaper than remove(), and it keeps nothing of ours reachable either.
            byThread.set(null);
        }
    }

    private @Nullable Write ofThread() {
        Write write = byThread.get();
        return write == null || write.hasEnded() || write.isOrphaned() || isOverdue(write) ? null : write;
    }

    private boolean isOverdue(Write write) {
        return clock.now() - write.begunAt() > LONGEST_WRITE.toNanos();
    }

    private boolean mayHaveLostItsEnd(Write write) {
        long age = clock.now() - write.begunAt();
        return write.hasEnded() && age > Watchdog.GRACE.toNanos() && Heap.ranOutWithin(age);
    }

    private void renew() {
        for (Write write : List.copyOf(open)) {
            if (write.isOrphaned()) {
                Futures.detach(write.releaseOrphan());
            }
            if (mayHaveLostItsEnd(write)) {
                // Its keys have their marks, which lapse as a dead writer's do.
                Futures.detach(write.sendUnmarked());
                open.remove(write);
            } else if (!isOverdue(write)) {
                write.renewMarksOlderThan(marks.term().toNanos() / RENEWALS_PER_TERM);
            } else {
                // Its marks lapse. Should it end after all, it still invalidates.
                open.remove(write);
                log.error("A write has been open for an hour, and its keys are cached again. Close every write scope.");
            }
        }
    }
}
