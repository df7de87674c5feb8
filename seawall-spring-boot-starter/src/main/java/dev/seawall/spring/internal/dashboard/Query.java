package dev.seawall.spring.internal.dashboard;

import dev.seawall.spring.internal.diagnosis.History;
import dev.seawall.spring.internal.diagnosis.Period;
import dev.seawall.spring.internal.diagnosis.Rates;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;

/** Which caches a request asks for. The node sorts and pages them, so that a report is small however many it has. */
record Query(Duration period, Comparator<Rates> order, String search, int page) {
    static final int PAGE_SIZE = 20;

    private static final int DEFAULT_SECONDS = 60;

    /** Each puts first what most needs a look. */
    private static final Map<String, Comparator<Rates>> ORDERS = Map.of(
            "name", Comparator.comparingInt(rates -> 0),
            "reads", Comparator.comparingDouble(rates -> -rates.reads()),
            "hitRate",
                    Comparator.comparingDouble(
                            rates -> rates.reads() == 0 ? Double.MAX_VALUE : rates.cached() / rates.reads()),
            "loads", Comparator.comparingDouble(rates -> -rates.loads()),
            "loadTime", Comparator.comparing(Rates::loadMillis, Comparator.nullsLast(Comparator.reverseOrder())));

    record Match(String name, Rates rates) {}

    static Query of(@Nullable Integer seconds, @Nullable String sort, @Nullable String search, @Nullable Integer page) {
        int length = Objects.requireNonNullElse(seconds, DEFAULT_SECONDS);
        if (length < 1 || length > History.SECONDS) {
            throw invalid("Set seconds from 1 to " + History.SECONDS + ".");
        }
        Comparator<Rates> order = ORDERS.get(Objects.requireNonNullElse(sort, "loads"));
        if (order == null) {
            throw invalid("Set sort to name, reads, hitRate, loads or loadTime.");
        }
        if (page != null && page < 0) {
            throw invalid("Set page to 0 or more.");
        }
        return new Query(
                Duration.ofSeconds(length),
                order,
                search == null ? "" : search.strip().toLowerCase(Locale.ROOT),
                Objects.requireNonNullElse(page, 0));
    }

    /** Returns all caches that match, in order. Equals stay in the order of their names. */
    List<Match> matchesIn(Period figures) {
        return figures.end().caches().keySet().stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains(search))
                .map(name -> new Match(name, figures.ratesOf(name)))
                .sorted(Comparator.comparing(Match::rates, order))
                .toList();
    }

    /** A page beyond the end is the last one. */
    int offsetAmong(int matches) {
        return Math.min(page, Math.max(0, matches - 1) / PAGE_SIZE) * PAGE_SIZE;
    }

    private static InvalidEndpointRequestException invalid(String advice) {
        return new InvalidEndpointRequestException(advice, advice);
    }
}
