package dev.seawall.internal.read;

import dev.seawall.Answer;
import java.util.concurrent.CompletableFuture;

/**
 * One stage of the way from a local miss to an answer. A cache's stages are composed when it is built: suspects, fallback, kill switch,
 * key filter, single flight. One that is not configured is absent.
 */
public interface Reader<K, V> {
    /** Answers a key, with a load of the batch if need be. Completes on the call's executor, and never throws. */
    CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request);

    /** Asks Redis, and neither loads nor waits for a load. */
    CompletableFuture<Probe<V>> peek(Call call, Request<K> request);
}
