package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.cdc.ChangeCapture.State;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Publishes a capture to Micrometer as {@code seawall.capture.*}, until it is closed. This is the only class that needs
 * {@code micrometer-core}.
 *
 * <pre>{@code
 * new CaptureMetrics(capture).bindTo(meterRegistry);
 * }</pre>
 */
public final class CaptureMetrics implements MeterBinder {
    private final ChangeCapture capture;
    private final Tags tags;

    /** Creates a binder whose meters have the tag {@code capture}, with the capture's name. */
    public CaptureMetrics(ChangeCapture capture) {
        this.capture = requireNonNull(capture, "The capture is null");
        tags = Tags.of("capture", capture.name());
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Progress progress = capture.progress();
        List<Meter> meters = List.of(
                Gauge.builder("seawall.capture.running", progress, now -> now.state == State.CAPTURING ? 1 : 0)
                        .description("1 on the node that reads the log, once it has caught up")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("seawall.capture.problem", progress, now -> now.problem == null ? 0 : 1)
                        .description("1 after a failure, or while the database's set-up hides changes")
                        .tags(tags)
                        .register(registry),
                TimeGauge.builder("seawall.capture.lag", progress, NANOSECONDS, CaptureMetrics::nanosBehind)
                        .description("The longest that a logged change can have waited")
                        .tags(tags)
                        .register(registry),
                FunctionCounter.builder("seawall.capture.changes", progress, now -> now.changes.doubleValue())
                        .description("Changed rows that were read from the log")
                        .tags(tags)
                        .register(registry),
                clears(registry, "gap", now -> now.resets.doubleValue()),
                clears(registry, "rule", now -> (double) now.translator.failures()),
                clears(registry, "collation", now -> (double) now.translator.looseKeys()));
        capture.onClose(() -> meters.forEach(registry::remove));
    }

    private Meter clears(MeterRegistry registry, String cause, ToDoubleFunction<Progress> count) {
        return FunctionCounter.builder("seawall.capture.clears", capture.progress(), count)
                .description("Times that the changed keys could not be told, so that caches were cleared")
                .tags(tags.and("cause", cause))
                .register(registry);
    }

    private static double nanosBehind(Progress progress) {
        return (double) progress.stats().behind().toNanos();
    }
}
