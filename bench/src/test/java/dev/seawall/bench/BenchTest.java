package dev.seawall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.scenario.Scenario;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that every scenario runs, at a size that says nothing of speed. */
class BenchTest {
    private static final String[] TINY =
            "--rounds 1 --millis 20 --warm-up 0 --forks 0 --scale 0.01 --soak 1".split(" ");

    private final StringWriter errors = new StringWriter();
    private Path page;

    @BeforeEach
    void writeAPage(@TempDir Path folder) throws IOException {
        page = Files.writeString(folder.resolve("performance.md"), """
                Before
                <!-- bench: results -->
                Old results
                <!-- bench: end of results -->
                <!-- bench: soak -->
                Old soak
                <!-- bench: end of soak -->
                After
                """);
    }

    @Test
    void aFullRunWritesEveryScenarioAndTheCharts() {
        assertThat(bench()).as(errors::toString).isZero();

        assertThat(page)
                .content()
                .contains(Scenario.fullRun().stream()
                        .map(scenario -> "### " + scenario.title())
                        .toList())
                .contains(Stream.of(Contender.values()).map(Contender::label).toList())
                .contains("Before", "Old soak", "After")
                .doesNotContain("Old results", "unknown version");
        assertThat(page.resolveSibling("charts/headline.svg"))
                .content()
                .contains("Seawall")
                .doesNotContain("NaN");
    }

    @Test
    void theSoakWritesOnlyItsOwnSection() {
        assertThat(bench("soak")).as(errors::toString).isZero();

        assertThat(page).content().contains("Old results", "Heap, MB").doesNotContain("Old soak");
    }

    @Test
    void everyFeatureTakesThePathThatItsRowNames() {
        StringWriter output = new StringWriter();
        String[] arguments =
                Stream.concat(Stream.of("features"), Stream.of(TINY)).toArray(String[]::new);

        int exit = Bench.commandLine()
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(errors, true))
                .execute(arguments);

        assertThat(exit).as(errors::toString).isZero();
        assertThat(output.toString()).contains("Blocking", "Asynchronous", "Annotations", "`getAll` of 500, misses");
    }

    @Test
    void aPartialRunCannotWriteThePage() {
        assertThat(bench("redis-hit")).isEqualTo(2);

        assertThat(errors.toString()).contains("--page needs a full run");
    }

    @Test
    void aPageWithoutItsMarkersIsRefusedBeforeTheRun() throws IOException {
        Files.writeString(page, "Some other page");

        assertThat(bench()).isEqualTo(2);

        assertThat(errors.toString()).contains("<!-- bench: results -->");
    }

    private int bench(String... scenarios) {
        String[] arguments = Stream.of(scenarios, TINY, new String[] {"--page", page.toString()})
                .flatMap(Stream::of)
                .toArray(String[]::new);
        return Bench.commandLine().setErr(new PrintWriter(errors, true)).execute(arguments);
    }
}
