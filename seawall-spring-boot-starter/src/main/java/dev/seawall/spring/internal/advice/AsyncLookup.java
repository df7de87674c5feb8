package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The ways to answer a cached call, between which its caller's transaction decides. Each takes the loads around the call. */
interface AsyncLookup {
    CompletableFuture<@Nullable Object> run(@Nullable LoadChain outer);

    /** Answers from a cache where that has the value, and otherwise runs the method for this caller alone. */
    CompletableFuture<@Nullable Object> runWithoutStoring(@Nullable LoadChain outer);

    CompletableFuture<@Nullable Object> runUncached(@Nullable LoadChain outer);
}
