package dev.seawall.spring.internal.dashboard;

import static java.util.Objects.requireNonNull;

import dev.seawall.CacheStats;
import dev.seawall.Seawall;
import dev.seawall.spring.internal.actuator.RunningNode;
import dev.seawall.spring.internal.diagnosis.Diagnosis;
import dev.seawall.spring.internal.diagnosis.Finding;
import dev.seawall.spring.internal.diagnosis.History;
import dev.seawall.spring.internal.diagnosis.Period;
import dev.seawall.spring.internal.diagnosis.Sample;
import dev.seawall.spring.internal.diagnosis.Sampler;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.lang.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Reports on this node from its memory. It changes nothing, and never sees a value. */
@Endpoint(id = "seawall")
public class SeawallEndpoint {
    private static final int TABLES_SHOWN = 10;
    private static final Finding NOT_STARTED = new Finding(
            Finding.Kind.NOT_STARTED,
            "It does not serve the cache annotations, and nothing has asked for the Seawall bean.");

    private final RunningNode node;
    private final Sampler sampler;
    private final String application;
    private final int hotKeys;

    /** Lazy, because the host's name can take a while to find. */
    private final SingletonSupplier<String> process =
            SingletonSupplier.of(() -> ManagementFactory.getRuntimeMXBean().getName());

    SeawallEndpoint(RunningNode node, Sampler sampler, String application, int hotKeys) {
        this.node = node;
        this.sampler = sampler;
        this.application = application;
        this.hotKeys = hotKeys;
    }

    /** Spring's own {@code Nullable} is the one that every line of Boot takes for an optional parameter. */
    @ReadOperation
    public Report report(
            @Nullable Integer seconds, @Nullable String sort, @Nullable String search, @Nullable Integer page) {
        Query query = Query.of(seconds, sort, search, page);
        return node.find().map(seawall -> reportOn(seawall, query)).orElseGet(this::reportOnNone);
    }

    private Report reportOn(Seawall seawall, Query query) {
        History.View past = sampler.view(seawall);
        Sample now = past.now();
        Period period = past.last(query.period());
        List<Period.TableCost> tables = period.tableCosts();
        List<Query.Match> matches = query.matchesIn(period);
        int offset = query.offsetAmong(matches.size());
        List<Report.Cache> caches = matches.stream()
                .skip(offset)
                .limit(Query.PAGE_SIZE)
                .map(cache -> new Report.Cache(
                        cache.name(),
                        cache.rates(),
                        requireNonNull(now.caches().get(cache.name())),
                        seawall.hottestKeys(List.of(cache.name()), hotKeys),
                        tables.stream()
                                .filter(cost -> cost.cache().equals(cache.name()))
                                .limit(TABLES_SHOWN)
                                .toList()))
                .toList();
        return new Report(
                application,
                process.obtain(),
                now.time(),
                Diagnosis.of(seawall, past),
                past.recent().rates(),
                Report.Redis.of(seawall.isLocal(), now.node(), past.redisChangedAt()),
                unfinishedLoadsOf(now.caches().values()),
                History.Gate.of(now.node()),
                new Report.Listing(
                        Math.round(period.seconds()), now.caches().size(), matches.size(), offset, Query.PAGE_SIZE),
                caches,
                seawall.hottestKeys(now.caches().keySet(), hotKeys),
                tables.stream()
                        .filter(Period.TableCost::isOfTable)
                        .limit(TABLES_SHOWN)
                        .toList(),
                past.seconds());
    }

    private static Report.Loads unfinishedLoadsOf(Collection<CacheStats> caches) {
        return new Report.Loads(
                caches.stream().mapToInt(CacheStats::overdueLoads).sum(),
                caches.stream()
                        .mapToLong(cache -> cache.oldestLoadAge().toMillis())
                        .reduce(0, Math::max));
    }

    private Report reportOnNone() {
        long now = System.currentTimeMillis();
        return new Report(
                application,
                process.obtain(),
                now,
                List.of(NOT_STARTED),
                null,
                null,
                null,
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
