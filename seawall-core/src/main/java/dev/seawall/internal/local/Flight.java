package dev.seawall.internal.local;

import dev.seawall.Answer;
import dev.seawall.internal.generation.EntryGenerations;
import java.util.concurrent.CompletableFuture;

/**
 * One node's one attempt at a key. Other callers wait for it instead of making their own. It is also the placeholder
 * that a local write strikes out, so that nothing read before the write is kept or given to a later reader.
 */
public final class Flight<V> {
    final Object identity;
    final EntryGenerations generations;
    final int localWrites;
    final int keyBytes;

    /** Set by a local write of the key, and on landing, after which no write could set it. */
    volatile boolean struckOut;

    private final long begunAt;
    private final CompletableFuture<Outcome<V>> outcome = new CompletableFuture<>();
    private final CompletableFuture<Void> missed = new CompletableFuture<>();

    /** What a flight leaves to those who waited. */
    public sealed interface Outcome<V> {}

    /** An answer for any waiter whose read it is fresh enough for. */
    public record Shared<V>(Copy<V> copy, Answer.Origin origin) implements Outcome<V> {}

    /** A failure, on the same terms. */
    public record Failed<V>(Throwable failure) implements Outcome<V> {}

    /** Nothing: one of them makes the next attempt. */
    public record HandedOver<V>() implements Outcome<V> {}

    /** Nothing, and the next attempt would fare no better: each loads for itself. */
    public record Unshareable<V>() implements Outcome<V> {}

    Flight(Object identity, int keyBytes, EntryGenerations generations, long begunAt) {
        this.identity = identity;
        this.keyBytes = keyBytes;
        this.generations = generations;
        this.begunAt = begunAt;
        localWrites = generations.localWrites();
    }

    public long begunAt() {
        return begunAt;
    }

    /** Returns whether this node may have written the key since the flight began. */
    public boolean isOvertaken() {
        return struckOut || localWrites != generations.localWrites();
    }

    /** Never fails. */
    public CompletableFuture<Outcome<V>> outcome() {
        return outcome;
    }

    /** Completes when Redis turns out to have no answer, so that the flight will take as long as a load. */
    public CompletableFuture<Void> missed() {
        return missed;
    }
}
