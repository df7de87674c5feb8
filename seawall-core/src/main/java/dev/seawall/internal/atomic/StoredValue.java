package dev.seawall.internal.atomic;

import static java.util.Objects.requireNonNull;

import dev.seawall.CodecException;
import dev.seawall.internal.codec.value.DurableFormat;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.lock.LockHandle;
import dev.seawall.internal.lock.LockName;
import dev.seawall.internal.lock.LockSettings;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Tokens;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An atomic value in Redis. Every change reads it and then writes on condition that its version is the same, and that
 * alone keeps updates from being lost. A change that was overtaken once waits for a lock, which is there for progress
 * only: it is fair, and while its holder is at work, Redis refuses changes that do not hold it.
 */
public final class StoredValue<V> {
    private static final Script READ = Script.of(StoredValue.class, "value.lua", "read.lua");
    private static final Script WRITE = Script.of(StoredValue.class, "value.lua", "write.lua");
    private static final LockSettings QUEUE =
            new LockSettings(Duration.ofSeconds(2), null, false, RetryingCall.TIMEOUT);
    private static final Duration QUEUE_WAIT = Duration.ofMinutes(1);
    private static final byte[] UNSET = {};

    private final RetryingCall.Factory calls;
    private final Locks locks;
    private final Tokens tokens;
    private final Set<Running> running;
    private final String subject;
    private final String key;
    private final LockName queue;
    private final DurableFormat<V> format;

    /** An update whose function is running. */
    record Running(String key, Thread thread) {}

    /** What a change makes of the stored bytes, and tells its caller. With null bytes it writes nothing. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Plan<R>(byte @Nullable [] bytes, R result) {}

    StoredValue(
            RetryingCall.Factory calls,
            Locks locks,
            Tokens tokens,
            Set<Running> running,
            String subject,
            String key,
            LockName queue,
            DurableFormat<V> format) {
        this.calls = calls;
        this.locks = locks;
        this.tokens = tokens;
        this.running = running;
        this.subject = subject;
        this.key = key;
        this.queue = queue;
        this.format = format;
    }

    public @Nullable V get(AtomicSettings settings) {
        byte[] stored = call(settings).read(READ.on(key, "optimistic")).bytes(1);
        return stored.length == 0 ? null : decode(stored).value();
    }

    public void set(@Nullable V value, AtomicSettings settings) {
        Plan<Boolean> plan = new Plan<>(value == null ? UNSET : format.encode(value), true);
        var unused = change(settings, stored -> plan);
    }

    public boolean compareAndSet(@Nullable V expected, V value, AtomicSettings settings) {
        byte[] bytes = format.encode(value);
        return change(
                settings, stored -> matches(stored, expected) ? new Plan<>(bytes, true) : new Plan<>(null, false));
    }

    /** A class need not have an {@code equals} of its own. */
    private boolean matches(byte[] stored, @Nullable V expected) {
        if (stored.length == 0 || expected == null) {
            return stored.length == 0 && expected == null;
        }
        V current = decodeWhole(stored);
        return Objects.deepEquals(current, expected) || Arrays.equals(format.encode(current), format.encode(expected));
    }

    public V update(V initial, UnaryOperator<V> function, AtomicSettings settings) {
        return change(settings, stored -> {
            // A copy of the initial value, since the function may change its argument and be run again.
            V current = decodeWhole(stored.length == 0 ? format.encode(initial) : stored);
            V next = requireNonNull(function.apply(current), "The update returned null. Call delete() to unset.");
            return new Plan<>(format.encode(next), next);
        });
    }

    private <R> R change(AtomicSettings settings, Function<byte[], Plan<R>> planner) {
        Running update = new Running(key, Thread.currentThread());
        if (!running.add(update)) {
            throw new IllegalStateException("The " + subject + " is changed from inside its own update, which could"
                    + " then never finish. Return the new value instead.");
        }
        try {
            Plan<R> done = locks.isActive(queue) ? null : attempt(settings, planner, "optimistic");
            while (done == null) {
                LockHandle lock = locks.acquire(List.of(queue), QUEUE, QUEUE_WAIT);
                try {
                    done = attempt(settings, planner, "queued");
                } finally {
                    Futures.detach(lock.release());
                }
            }
            return done.result();
        } finally {
            running.remove(update);
        }
    }

    /** Returns null if the change certainly did not apply. */
    private <R> @Nullable Plan<R> attempt(AtomicSettings settings, Function<byte[], Plan<R>> planner, String mode) {
        Reply read = call(settings).read(READ.on(key, mode));
        Plan<R> plan = planner.apply(read.bytes(1));
        if (plan.bytes() == null && settings.waitsForReplica()) {
            // A refusal must not rest on a write that a failover could still undo.
            read = call(settings).read(READ.on(key, "replicated").replicated());
            plan = planner.apply(read.bytes(1));
        }
        byte[] bytes = plan.bytes();
        if (bytes == null) {
            return plan;
        }
        byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(tokens.next()).array();
        long life = settings.ttl().toMillis();
        Command write = WRITE.on(key, id, read.bytes(0), bytes, life, mode);
        Command resent = WRITE.on(key, id, read.bytes(0), bytes, life, mode, "resent");
        RetryingCall call = call(settings);
        String outcome = call.change(write, write, resent).text(0);
        if (outcome.equals("forgotten") && call.isInDoubt()) {
            throw call.unknown("its reply was lost, and the value's history does not reach back to it");
        }
        return outcome.equals("applied") ? plan : null;
    }

    private RetryingCall call(AtomicSettings settings) {
        return calls.start(subject, key, settings);
    }

    private V decodeWhole(byte[] stored) {
        DurableFormat.Decoded<V> decoded = decode(stored);
        if (decoded.unknownField() != null) {
            throw new CodecException(
                    "The " + subject + " has the field " + decoded.unknownField() + ", which this"
                            + " version of the class would drop. Deploy a version that has it, or replace the value with set().");
        }
        return decoded.value();
    }

    private DurableFormat.Decoded<V> decode(byte[] stored) {
        try {
            return format.decode(stored);
        } catch (UndecodableValueException e) {
            throw new CodecException("The " + subject + " does not fit its class. " + e.getMessage()
                    + " Use the class that wrote it, or replace the value with set().");
        }
    }

    @Override
    public String toString() {
        return subject;
    }
}
