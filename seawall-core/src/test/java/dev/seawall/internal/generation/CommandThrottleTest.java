package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommandThrottleTest {
    private final CommandThrottle throttle = new CommandThrottle(2);
    private final List<CompletableFuture<String>> sent = new ArrayList<>();

    @Test
    void commandsBeyondTheLimitGoInTurn() {
        List<CompletableFuture<String>> replies =
                Stream.generate(this::send).limit(4).toList();
        CompletableFuture<Void> backlog = throttle.backlogSent();
        assertThat(sent).hasSize(2);

        sent.get(1).complete("second");
        assertThat(sent).hasSize(3);
        sent.get(2).complete("third");

        assertThat(replies.get(2)).isCompletedWithValue("third");
        assertThat(backlog).isNotDone();
        sent.get(0).complete("first");
        assertThat(backlog).isCompleted();
    }

    @Test
    void aLongQueueDrainsWhenEveryCommandFailsAtOnce() {
        Stream.generate(this::send).limit(2).forEach(reply -> assertThat(reply).isNotDone());
        List<CompletableFuture<Object>> queued = Stream.generate(
                        () -> throttle.send(() -> failedFuture(new IllegalStateException())))
                .limit(20_000)
                .toList();

        sent.get(0).completeExceptionally(new IllegalStateException());

        assertThat(queued).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(throttle.backlogSent()).isCompleted();
    }

    private CompletableFuture<String> send() {
        return throttle.send(() -> {
            sent.add(new CompletableFuture<>());
            return sent.get(sent.size() - 1);
        });
    }
}
