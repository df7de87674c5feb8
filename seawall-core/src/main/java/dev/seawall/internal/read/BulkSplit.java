package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.OverloadedException;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Keeps a bad key from failing the rest of a bulk load. The keys that keep failing are loaded after the others, in two
 * halves. A half that is answered is cleared, so each call halves the suspects until the bad key is left alone. A call
 * stops at its first failure, so that a database in trouble gets no more failing loads than before.
 */
final class BulkSplit {
    private BulkSplit() {}

    /**
     * Returns the result of each key, in their order.
     *
     * @param suspects the positions of the keys that keep failing
     */
    static <M, R> List<CompletableFuture<R>> load(
            List<M> keys, List<Integer> suspects, Function<List<M>, CompletableFuture<List<R>>> loader) {
        Set<Integer> apart = new HashSet<>(suspects);
        List<Integer> others = IntStream.range(0, keys.size())
                .filter(position -> !apart.contains(position))
                .boxed()
                .toList();
        int half = suspects.size() / 2;

        List<CompletableFuture<R>> results =
                new ArrayList<>(Collections.nCopies(keys.size(), new CompletableFuture<>()));
        CompletableFuture<?> turn = Futures.done();
        for (List<Integer> part : List.of(others, suspects.subList(0, half), suspects.subList(half, suspects.size()))) {
            if (part.isEmpty()) {
                continue;
            }
            CompletableFuture<List<R>> loaded = turn.thenCompose(
                    before -> loader.apply(part.stream().map(keys::get).toList()));
            IntStream.range(0, part.size()).forEach(i -> results.set(part.get(i), loaded.thenApply(all -> all.get(i))));
            // A part that is shed never reached the database.
            turn = Futures.all(List.of(loaded))
                    .exceptionallyCompose(failure -> Futures.causeOf(failure) instanceof OverloadedException
                            ? Futures.done()
                            : failedFuture(failure));
        }
        return results;
    }
}
