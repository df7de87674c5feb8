package dev.seawall.spring.internal.dashboard;

import dev.seawall.Seawall;
import dev.seawall.spring.internal.actuator.RunningNode;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.util.function.SingletonSupplier;

/** Reports on this node from its memory. It changes nothing, and never sees a value. */
@Endpoint(id = "seawall")
public class SeawallEndpoint {
    private static final Finding NOT_STARTED = new Finding(
            Finding.Level.NOTICE,
            "Seawall is not in use yet",
            "It does not serve the cache annotations, and nothing has asked for the Seawall bean.");

    private final RunningNode node;
    private final History history;
    private final String application;
    private final int hotKeys;

    /** Lazy, because the host's name can take a while to find. */
    private final SingletonSupplier<String> process =
            SingletonSupplier.of(() -> ManagementFactory.getRuntimeMXBean().getName());

    SeawallEndpoint(RunningNode node, History history, String application, int hotKeys) {
        this.node = node;
        this.history = history;
        this.application = application;
        this.hotKeys = hotKeys;
    }

    @ReadOperation
    public Report report() {
        return node.find().map(this::reportOn).orElseGet(this::reportOnNone);
    }

    private Report reportOn(Seawall seawall) {
        Sample now = Sample.of(seawall);
        History.View past = history.asOf(now);
        List<Report.Cache> caches = now.caches().entrySet().stream()
                .map(cache -> new Report.Cache(
                        cache.getKey(),
                        past.recent().ratesOf(cache.getKey()),
                        cache.getValue(),
                        hotKeysOf(seawall, cache.getKey())))
                .toList();
        return new Report(
                application,
                process.obtain(),
                now.time(),
                Diagnosis.of(past.recent(), past.whole()),
                past.recent().rates(),
                Report.Redis.of(now.node(), past.redisChangedAt()),
                Report.Gate.of(now.node()),
                caches,
                past.seconds());
    }

    private Report reportOnNone() {
        long now = System.currentTimeMillis();
        return new Report(
                application, process.obtain(), now, List.of(NOT_STARTED), null, null, null, List.of(), List.of());
    }

    private List<Report.HotKey> hotKeysOf(Seawall seawall, String cache) {
        return seawall.hotKeys(cache, hotKeys).entrySet().stream()
                .map(hot -> new Report.HotKey(hot.getKey(), hot.getValue()))
                .toList();
    }
}
