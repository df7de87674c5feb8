package dev.seawall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.report.Markdown;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Ratio;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When a ratio counts as a lead. */
class LeadTest {
    private final Table table = new Table();

    @Test
    void aHigherRateWithARangeOfItsOwnIsALead() {
        add(Contender.SEAWALL, Metric.RATE, 150, 200, 250);
        add(Contender.SPRING, Metric.RATE, 50, 100, 125);

        assertThat(judged(Target.atLeast(1.5, "Rate", overBestPeer(Metric.RATE))))
                .contains("| 2 (1.2–5) | yes | ahead |");
    }

    @Test
    void anOverlapWithAnyPeerMissesATargetThatAsksForALead() {
        add(Contender.SEAWALL, Metric.RATE, 150, 200, 250);
        add(Contender.SPRING, Metric.RATE, 100, 100, 100);
        add(Contender.JETCACHE, Metric.RATE, 50, 60, 150);

        assertThat(judged(Target.atLeast(1.5, "Rate", overBestPeer(Metric.RATE))))
                .contains("| **no** | ranges overlap |");
    }

    @Test
    void aLongerTimeIsBehindEvenWithinItsTarget() {
        add(Contender.SEAWALL, Metric.NANOS, 21, 21, 21);
        add(Contender.SPRING, Metric.NANOS, 20, 20, 20);
        add(Contender.JETCACHE, Metric.NANOS, 90, 90, 90);

        assertThat(judged(Target.atMost(1.1, "Time", overBestPeer(Metric.NANOS))))
                .contains("| 1.05 | yes | behind |");
    }

    @Test
    void aRowThatWasStillBeingCompiledIsNamed() {
        add(Contender.SEAWALL, Metric.COMPILING, 1, 2, 40);
        add(Contender.SPRING, Metric.COMPILING, 10, 40, 40);

        assertThat(Markdown.result(new Result(table))).endsWith("too slow here: Spring Data Redis 3.5.\n");
    }

    private void add(Contender contender, Metric metric, double... rounds) {
        for (double round : rounds) {
            table.add(contender.label(), Map.of(metric, round));
        }
    }

    private Ratio overBestPeer(Metric metric) {
        return table.overBest(metric, Contender.peers());
    }

    private String judged(Target target) {
        return Markdown.targets(Map.of("Work", new Result(table, target))).replaceAll(" +", " ");
    }
}
