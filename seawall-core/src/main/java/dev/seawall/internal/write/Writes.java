package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The forms that a write takes. Inside a transaction or a scope, each joins that one's write. */
public final class Writes {
    private final OpenWrites open;
    private final Marks marks;
    private final Journal journal;
    private final Clock clock;
    private final Tokens tokens;
    private final Threads threads;
    private final Executor workers;

    /** The change to the database. */
    public interface Work<T extends @Nullable Object, E extends Exception> {
        T call() throws E;
    }

    public Writes(OpenWrites open, Marks marks, Journal journal, Clock clock, Tokens tokens, Threads threads) {
        this.open = open;
        this.marks = marks;
        this.journal = journal;
        this.clock = clock;
        this.tokens = tokens;
        this.threads = threads;
        workers = threads.workers();
    }

    public <K, T extends @Nullable Object, E extends Exception> T write(WriteTarget<K, ?> cache, K key, Work<T, E> work)
            throws E {
        List<Address> keys = List.of(cache.keys().addressOf(key));
        Scope scope = open.enter();
        try {
            return writeIn(scope, cache, keys, work);
        } catch (OutOfMemoryError failure) {
            scope.orphan();
            throw failure;
        }
    }

    private <K, T extends @Nullable Object, E extends Exception> T writeIn(
            Scope scope, WriteTarget<K, ?> cache, List<Address> keys, Work<T, E> work) throws E {
        try {
            Futures.join(scope.write().mark(cache, keys, null));
        } catch (RuntimeException refused) {
            Futures.join(scope.end(false));
            throw refused;
        }
        T result;
        CompletionStage<?> stage;
        try {
            result = work.call();
            stage = LateResults.endOf(result, threads.timer());
        } catch (Throwable failure) {
            // The work may have committed before it threw.
            Futures.join(scope.end(true).exceptionally(unconfirmed -> suppress(unconfirmed, failure)));
            throw failure;
        }
        if (result == null || stage == null) {
            scope.close();
            return result;
        }
        if (!scope.isOwner()) {
            Write own = outliving(cache, keys);
            scope.close();
            return sameKindAs(result, Futures.forUser(endAfter(own, stage), workers));
        }
        open.unbind(scope.write());
        return sameKindAs(result, Futures.forUser(endAfter(scope.write(), stage), workers));
    }

    public <K, T> CompletableFuture<T> writeAsync(
            WriteTarget<K, ?> cache, K key, Supplier<? extends CompletionStage<T>> work) {
        List<Address> keys = List.of(cache.keys().addressOf(key));
        Write write = open.begin();
        CompletableFuture<T> result = write.mark(cache, keys, null)
                .exceptionallyCompose(refused -> write.release(false).thenCompose(ended -> failedFuture(refused)))
                .thenComposeAsync(marked -> endAfter(write, Futures.attempt(() -> Futures.from(work.get()))), workers);
        return Futures.forUser(result, workers);
    }

    public <K> CompletableFuture<@Nullable EntryVersion> version(WriteTarget<K, ?> cache, K key) {
        threads.ensureOpen();
        String redisKey = cache.keys().addressOf(key).redisKey();
        EntryGenerations generations = cache.keys().generationsOf(key);
        if (journal.withholds(redisKey, generations)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<@Nullable EntryVersion> version = cache.generationAfter(Futures.done(), generations, clock)
                .thenCompose(known -> marks.versionOf(redisKey, generations, known, cache.lifetimes(), tokens.next()));
        return Futures.orElse(version, null);
    }

    public boolean isOpen() {
        return !threads.isClosing();
    }

    public <K> CompletableFuture<Void> invalidate(WriteTarget<K, ?> cache, Collection<? extends K> keys) {
        List<Address> addresses = cache.addressesOf(keys);
        Write ambient = open.ambient();
        if (ambient != null) {
            return ambient.mark(cache, addresses, null);
        }
        Write write = open.begin();
        try {
            write.add(cache, addresses);
            return write.release(true);
        } catch (OutOfMemoryError failure) {
            write.orphan();
            throw failure;
        }
    }

    public CompletableFuture<Void> clear(WriteTarget<?, ?> cache) {
        return unmarked((write, committed) -> write.clear(cache, committed, null));
    }

    public CompletableFuture<Void> invalidate(Tag tag) {
        return unmarked((write, committed) -> committed ? write.addTag(tag) : write.markTags(List.of(tag), null));
    }

    private CompletableFuture<Void> unmarked(BiFunction<Write, Boolean, CompletableFuture<Void>> change) {
        Write ambient = open.ambient();
        Write write = ambient != null ? ambient : open.begin();
        if (ambient != null) {
            return Futures.attempt(() -> change.apply(write, false));
        }
        try {
            var unused = change.apply(write, true);
            return write.release(true);
        } catch (RuntimeException | Error failure) {
            write.orphan();
            return failedFuture(failure);
        }
    }

    /** Asynchronous work can commit after the ambient write has ended, so it needs a write of its own. */
    private Write outliving(WriteTarget<?, ?> cache, List<Address> keys) {
        Write write = open.begin();
        Futures.detach(write.mark(cache, keys, null));
        return write;
    }

    private static <T> CompletableFuture<T> endAfter(Write write, CompletionStage<T> work) {
        CompletableFuture<T> outcome = Futures.from(work);
        return Futures.settled(outcome)
                .thenCompose(finished -> write.release(true))
                .exceptionallyCompose(unconfirmed -> outcome.handle((value, failure) -> {
                    if (failure == null) {
                        throw new CompletionException(Futures.causeOf(unconfirmed));
                    }
                    return suppress(unconfirmed, Futures.causeOf(failure));
                }))
                .thenCompose(confirmed -> outcome);
    }

    /** The caller expects the work's own type, which a plain future can stand in for only if that type is the JDK's. */
    @SuppressWarnings("unchecked")
    private static <T> T sameKindAs(T result, CompletableFuture<?> afterWrite) {
        boolean ofJdk = result.getClass().getModule().equals(CompletableFuture.class.getModule());
        return ofJdk && result instanceof CompletionStage ? (T) afterWrite : result;
    }

    private static @Nullable Void suppress(Throwable lesser, Throwable failure) {
        failure.addSuppressed(Futures.causeOf(lesser));
        return null;
    }
}
