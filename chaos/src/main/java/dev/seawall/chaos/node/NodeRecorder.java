package dev.seawall.chaos.node;

import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Sample;
import dev.seawall.chaos.history.Event.Threw;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.Recorder;
import dev.seawall.chaos.history.RunClock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node records with. */
final class NodeRecorder {
    private static final Logger log = LoggerFactory.getLogger(NodeRecorder.class);
    private static final long IDS_PER_NODE = 1_000_000_000;

    final int node;

    private final RunClock clock;
    private final Recorder recorder;
    private final AtomicLong ids;

    NodeRecorder(int node, RunClock clock, Recorder recorder) {
        this.node = node;
        this.clock = clock;
        this.recorder = recorder;
        ids = new AtomicLong(node * IDS_PER_NODE);
    }

    long now() {
        return clock.now();
    }

    /** Returns an id that is unique in the run. */
    long nextId() {
        return ids.incrementAndGet();
    }

    void record(Event event) {
        recorder.record(event);
    }

    void record(List<Read> reads) {
        recorder.record(reads);
    }

    Sample sample(Seawall seawall) {
        long start = now();
        NodeStats stats = seawall.stats();
        Sample sample = new Sample(node, stats.usingRedis(), stats.undeliveredInvalidations() == 0, start, now());
        record(sample);
        return sample;
    }

    void unexpected(Throwable failure) {
        log.error("A call failed at {}", now(), failure);
        record(new Threw(node, failure.getClass().getName(), now()));
    }

    /** Waits for an asynchronous call, and throws what the blocking form would have. */
    static <T extends @Nullable Object> T await(CompletableFuture<T> call) {
        try {
            return call.orTimeout(1, TimeUnit.MINUTES).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
