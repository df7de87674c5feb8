package dev.seawall.spring.internal.dashboard;

import dev.seawall.spring.internal.actuator.RunningNode;
import java.time.Duration;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Feeds the history, on a thread of its own: the application's scheduler may be what an incident has stalled. */
final class Sampler implements AutoCloseable {
    private final History history = new History();
    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();

    Sampler(RunningNode node) {
        scheduler.setThreadNamePrefix("seawall-dashboard-");
        scheduler.setDaemon(true);
        scheduler.initialize();
        var unused = scheduler.scheduleWithFixedDelay(
                () -> node.find().map(Sample::of).ifPresent(history::add), Duration.ofSeconds(1));
    }

    History history() {
        return history;
    }

    @Override
    public void close() {
        scheduler.shutdown();
    }
}
