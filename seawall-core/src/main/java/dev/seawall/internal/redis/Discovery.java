package dev.seawall.internal.redis;

import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Finds out where the primaries are. It is asked on the timer, one question at a time. */
interface Discovery {
    /**
     * Returns the layout as it is now.
     *
     * @param links the open links, the one most likely to know of a change first
     */
    CompletableFuture<Layout> discover(List<Link> links);

    /** Lets go of the connections that it keeps, and of attempts that may never end. */
    default void forgetConnections() {}

    /** How often to ask while all is well. */
    Duration period();

    /** What the log calls those who are asked. */
    String name();

    /** Completes with the first answer. If there is none, a failure that names a wrong setting goes before silence. */
    static <T> CompletableFuture<T> firstOf(List<CompletableFuture<T>> questions) {
        CompletableFuture<T> first = new CompletableFuture<>();
        questions.forEach(Futures::detach);
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<Boolean>> outcomes = questions.stream()
                .map(question -> question.handle(
                        (answer, failure) -> failure == null ? first.complete(answer) : failures.add(failure)))
                .toList();
        Futures.detach(Futures.all(outcomes)
                .thenRun(() -> failures.stream()
                        .max(Comparator.comparing(failure -> Misconfiguration.behind(failure) != null))
                        .ifPresent(first::completeExceptionally)));
        return first;
    }
}
