package dev.seawall.internal.atomic;

import dev.seawall.SeawallException;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import java.math.BigInteger;
import java.util.OptionalLong;

/** A counter in Redis. Each change is one script, which leaves a receipt in case its reply is lost. */
public final class StoredCounter {
    private static final Script SCRIPT = Script.of(StoredCounter.class, "counter.lua");

    private final RetryingCall.Factory calls;
    private final OperationIds operationIds;
    private final String subject;
    private final String key;
    private final String receipts;

    StoredCounter(RetryingCall.Factory calls, OperationIds operationIds, String subject, String key) {
        this.calls = calls;
        this.operationIds = operationIds;
        this.subject = subject;
        this.key = key;
        receipts = key + ":receipts";
    }

    public long get(AtomicSettings settings) {
        Reply reply = calls.start(subject, key, settings).read(Command.get(key));
        return reply.isEmpty() ? 0 : parse(reply.text(0));
    }

    /** Returns the sum, or nothing if that would lie outside the bounds. */
    public OptionalLong add(long delta, long min, long max, AtomicSettings settings) {
        return change(settings, "add", delta, minus(min, delta), minus(max, delta));
    }

    public void set(long value, AtomicSettings settings) {
        var unused = change(settings, "set", value, "", "");
    }

    public void delete(AtomicSettings settings) {
        var unused = change(settings, "delete", 0, "", "");
    }

    private OptionalLong change(AtomicSettings settings, String action, long operand, String least, String most) {
        RetryingCall call = calls.start(subject, key, settings);
        OperationIds.Operation operation = operationIds.begin();
        try {
            Command change = SCRIPT.on(
                    key,
                    action,
                    operation.session(),
                    operation.sequence(),
                    settings.ttl().toMillis(),
                    operand,
                    least,
                    most);
            Command inquiry = SCRIPT.on(key, "ask", operation.session(), operation.sequence());
            Reply reply = call.change(change.andKey(receipts), change, inquiry.andKey(receipts));
            return switch (reply.text(0)) {
                case "applied" -> OptionalLong.of(parse(reply.text(1)));
                case "refused" -> OptionalLong.empty();
                default -> throw call.unknown("its reply was lost, and Redis has no receipt for it");
            };
        } finally {
            operationIds.end(operation);
        }
    }

    /** A bound on the sum as a bound on the current value, which may be beyond a long. */
    private static String minus(long bound, long delta) {
        return BigInteger.valueOf(bound).subtract(BigInteger.valueOf(delta)).toString();
    }

    private long parse(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new SeawallException("The key of the " + subject + " holds something other than an integer");
        }
    }

    @Override
    public String toString() {
        return subject;
    }
}
