package dev.seawall.internal.atomic;

import dev.seawall.internal.runtime.Tokens;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Identifies a change of a counter by a session and a sequence number. A session makes one change at a time, so Redis
 * keeps one receipt per session. There are only as many sessions as threads have ever changed counters at once.
 */
final class OperationIds {
    private final Tokens tokens;
    private final Deque<Operation> free = new ConcurrentLinkedDeque<>();

    record Operation(String session, long sequence) {}

    OperationIds(Tokens tokens) {
        this.tokens = tokens;
    }

    Operation begin() {
        Operation next = free.pollFirst();
        return next != null ? next : new Operation(tokens.nextText(), 1);
    }

    void forgetFree() {
        free.clear();
    }

    void end(Operation operation) {
        free.addFirst(new Operation(operation.session(), operation.sequence() + 1));
    }
}
