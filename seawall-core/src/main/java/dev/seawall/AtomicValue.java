package dev.seawall;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.atomic.AtomicSettings;
import dev.seawall.internal.atomic.StoredCounter;
import dev.seawall.internal.atomic.StoredValue;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value in Redis whose updates are never lost to one another. It is data and not a cache: it has no local copy, does
 * not expire unless asked to, and is as durable as the Redis that holds it. This object is only a name and its
 * settings: it is immutable, and cheap to make for each use.
 *
 * <pre>{@code
 * long price = seawall.atomic("price", Long.class).update(10L, p -> p + 10);
 * }</pre>
 *
 * <p>A change that returns has applied exactly once. After an {@link OutcomeUnknownException} it has applied at most
 * once, and after any other exception, such as {@link RedisUnavailableException}, not at all.
 *
 * <p>A field that is added to the value's class reads as its default. A field of another type than was stored is a
 * {@link CodecException}, and so is an update by a class that lacks a stored field.
 *
 * @param <V> the type of the value
 */
public final class AtomicValue<V> {
    private final StoredValue<V> stored;
    private final AtomicSettings settings;

    AtomicValue(StoredValue<V> stored, AtomicSettings settings) {
        this.stored = stored;
        this.settings = settings;
    }

    /** Returns this value with changes that make it expire this long after them. Other changes remove the expiry. */
    public AtomicValue<V> withTtl(Duration ttl) {
        return new AtomicValue<>(stored, settings.withTtl(checked(ttl)));
    }

    /** Returns this value with changes that wait for no replica. They are faster, and a failover can lose them. */
    public AtomicValue<V> withoutReplicaWait() {
        return new AtomicValue<>(stored, settings.withoutReplicaWait());
    }

    /** Returns this value for use on a Redis that may evict any key, where it is otherwise refused. */
    public AtomicValue<V> allowingEviction() {
        return new AtomicValue<>(stored, settings.allowingEviction());
    }

    /** Returns the value, or null if it is unset. */
    public @Nullable V get() {
        return stored.get(settings);
    }

    /** Replaces whatever is stored, of whatever class. */
    public void set(V value) {
        stored.set(Checks.given("The value", value), settings);
    }

    /** Makes the value unset. */
    public void delete() {
        stored.set(null, settings);
    }

    /**
     * Sets the value if it equals the expected one, or has the same fields, and returns whether it did.
     *
     * @param expected null for unset
     */
    public boolean compareAndSet(@Nullable V expected, V value) {
        return stored.compareAndSet(expected, Checks.given("The value", value), settings);
    }

    /**
     * Replaces the value with the function's result, and returns that. The function runs on the calling thread, on a
     * copy of the value or, if that is unset, of {@code initial}. It runs again if another change came first, so it
     * should have no side effects. If it throws, nothing changes.
     *
     * @throws SeawallLock.NotAcquiredException if the wait behind other updates is interrupted, or lasts a minute
     */
    public V update(V initial, UnaryOperator<V> function) {
        return stored.update(
                Checks.given("initial", initial), requireNonNull(function, "The function is null"), settings);
    }

    @Override
    public String toString() {
        return stored.toString();
    }

    private static Duration checked(Duration ttl) {
        return Checks.atLeast("ttl", ttl, Duration.ofMillis(1));
    }

    /**
     * A plain Redis integer that changes in one round trip, on the terms of an {@link AtomicValue}. It is 0 while unset.
     *
     * <pre>{@code
     * boolean sold = seawall.counter("stock").tryTake(1).isPresent();
     * }</pre>
     */
    public static final class Counter {
        private final StoredCounter stored;
        private final AtomicSettings settings;

        Counter(StoredCounter stored, AtomicSettings settings) {
            this.stored = stored;
            this.settings = settings;
        }

        /** See {@link AtomicValue#withTtl}. */
        public Counter withTtl(Duration ttl) {
            return new Counter(stored, settings.withTtl(checked(ttl)));
        }

        /** See {@link AtomicValue#withoutReplicaWait}. */
        public Counter withoutReplicaWait() {
            return new Counter(stored, settings.withoutReplicaWait());
        }

        /** See {@link AtomicValue#allowingEviction}. */
        public Counter allowingEviction() {
            return new Counter(stored, settings.allowingEviction());
        }

        /** Returns the count. */
        public long get() {
            return stored.get(settings);
        }

        /** Replaces the count. */
        public void set(long value) {
            stored.set(value, settings);
        }

        /** Removes the counter from Redis. */
        public void delete() {
            stored.delete(settings);
        }

        /**
         * Adds to the count, and returns the sum.
         *
         * @throws ArithmeticException if the sum would overflow; nothing has changed
         */
        public long add(long delta) {
            return tryAdd(delta, Long.MIN_VALUE, Long.MAX_VALUE)
                    .orElseThrow(() -> new ArithmeticException("Adding " + delta + " overflows the " + stored));
        }

        /** Adds and returns the sum if that lies within the bounds, which are inclusive. Otherwise it changes nothing. */
        public OptionalLong tryAdd(long delta, long min, long max) {
            Checks.that(min <= max, "min is " + min + ", which is above the max of " + max + ".");
            return stored.add(delta, min, max, settings);
        }

        /** Subtracts an amount and returns what is left, unless that would be below zero. */
        public OptionalLong tryTake(long amount) {
            Checks.that(amount >= 0, "amount is " + amount + ". Take 0 or more, or call add.");
            return tryAdd(-amount, 0, Long.MAX_VALUE);
        }

        @Override
        public String toString() {
            return stored.toString();
        }
    }

    /**
     * A change was sent to Redis, and it could not be learned whether it applied. It has applied at most once, or may
     * still. Do not simply repeat it.
     */
    public static final class OutcomeUnknownException extends SeawallException {
        private static final long serialVersionUID = 1L;

        /** Creates an exception whose message says what went wrong. */
        public OutcomeUnknownException(String message) {
            super(message);
        }
    }
}
