package dev.seawall.internal.local;

import dev.seawall.Answer;
import java.util.concurrent.CompletableFuture;

/**
 * One node's one attempt at a key. Other callers wait for it instead of making their own. It is also the placeholder
 * that a local write strikes out, so that nothing read before the write is kept or given to a later reader.
 */
public final class Flight<V> {
    final Object identity;
    final int clears;
    volatile boolean overtaken;

    private final long begunAt;
    private final CompletableFuture<Outcome<V>> outcome = new CompletableFuture<>();
    private final CompletableFuture<Void> missed = new CompletableFuture<>();

    /** What a flight leaves to those who waited. */
    public sealed interface Outcome<V> {}

    /** An answer for any waiter whose read it is fresh enough for. */
    public record Shared<V>(Copy<V> copy, Answer.Origin origin) implements Outcome<V> {}

    /** A failure that they all share. */
    public record Failed<V>(Throwable failure) implements Outcome<V> {}

    /** Nothing: one of them makes the next attempt. */
    public record HandedOver<V>() implements Outcome<V> {}

    Flight(Object identity, int clears, long begunAt) {
        this.identity = identity;
        this.clears = clears;
        this.begunAt = begunAt;
    }

    public long begunAt() {
        return begunAt;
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
