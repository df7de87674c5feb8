package dev.seawall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.report.Markdown;
import dev.seawall.bench.report.Page;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.scenario.Scenario;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line. */
@Command(name = "bench", sortOptions = false, description = "Measures Seawall beside its peers.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Bench implements Runnable {
    private static final Path PAGE = Path.of("docs", "internals", "performance.md");

    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "SCENARIO",
            description = "Any of: ${COMPLETION-CANDIDATES}. Default: all but features and soak.")
    List<Scenario> scenarios = List.of();

    @Option(names = "--only", split = ",", paramLabel = "CONTENDER", description = "Any of: ${COMPLETION-CANDIDATES}.")
    Set<Contender> contenders = EnumSet.allOf(Contender.class);

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds. Default: ${DEFAULT-VALUE}.")
    int rounds = 5;

    @Option(names = "--millis", paramLabel = "N", description = "The length of a round. Default: ${DEFAULT-VALUE}.")
    int millis = 400;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "The longest that a scenario warms up after its first turns. Default: ${DEFAULT-VALUE}.")
    int warmUp = 25;

    @Option(
            names = "--forks",
            paramLabel = "N",
            description =
                    "JVMs for each local hit of Seawall and Caffeine; 0 runs all in this one. Default: ${DEFAULT-VALUE}.")
    int forks = 2;

    @Option(
            names = "--scale",
            paramLabel = "FACTOR",
            description = "Shrinks the numbers of keys and nodes. Default: ${DEFAULT-VALUE}.")
    double scale = 1;

    @Option(
            names = "--soak",
            paramLabel = "SECONDS",
            description = "The length of the soak. Default: ${DEFAULT-VALUE}.")
    int soak = 1200;

    @Option(
            names = "--page",
            paramLabel = "FILE",
            description = "The page to write. A run with no options writes docs/internals/performance.md.")
    @Nullable
    Path page;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    boolean help;

    public static void main(String[] args) {
        System.exit(
                commandLine().setOut(new PrintWriter(System.out, true, UTF_8)).execute(args));
    }

    static CommandLine commandLine() {
        // JMH's lock would fail a run for another's on the same machine, such as a build's test.
        System.setProperty("jmh.ignoreLock", "true");
        return new CommandLine(new Bench());
    }

    @Override
    public void run() {
        Plan plan = plan();
        Set<Scenario> chosen = scenarios.isEmpty() ? Scenario.fullRun() : EnumSet.copyOf(scenarios);
        Optional<Page> target = pageFor(chosen);
        PrintWriter out = spec.commandLine().getOut();
        Jvm.keepHeap();

        Instant start = Instant.now();
        Map<Scenario, Result> results = new EnumMap<>(Scenario.class);
        for (Scenario scenario : chosen) {
            Instant began = Instant.now();
            Result result = scenario.run(plan);
            results.put(scenario, result);
            long seconds = Duration.between(began, Instant.now()).toSeconds();
            out.printf("%s (%d s)%n%n%s%n", scenario.title(), seconds, Markdown.result(result));
        }
        Report report = new Report(command(), Duration.between(start, Instant.now()), results);
        out.println(report.targets());
        target.ifPresent(report::writeTo);
        target.ifPresent(written -> out.println("Wrote " + written));
    }

    /** The page holds whole runs only. By default it is written by the two commands that it names. */
    private Optional<Page> pageFor(Set<Scenario> chosen) {
        boolean whole = (chosen.equals(Scenario.fullRun()) || chosen.equals(Set.of(Scenario.SOAK)))
                && contenders.size() == Contender.values().length;
        require(page == null || whole, "--page needs a full run or the soak, with every contender");
        if (!whole
                || (page == null
                        && !spec.commandLine().getParseResult().matchedOptions().isEmpty())) {
            return Optional.empty();
        }
        try {
            return Optional.of(new Page(page == null ? PAGE : page, Report.sectionOf(chosen)));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
    }

    private String command() {
        return ("./run bench "
                        + String.join(" ", spec.commandLine().getParseResult().originalArgs()))
                .strip();
    }

    private Plan plan() {
        require(rounds >= 1, "--rounds must be at least 1");
        require(millis >= 10, "--millis must be at least 10");
        require(warmUp >= 0, "--warm-up cannot be negative");
        require(forks >= 0, "--forks cannot be negative");
        require(scale >= 0.001 && scale <= 1, "--scale must be from 0.001 to 1");
        require(soak >= 1, "--soak must be at least 1");
        return new Plan(contenders, rounds, ofMillis(millis), ofSeconds(warmUp), forks, scale, ofSeconds(soak));
    }

    private void require(boolean holds, String message) {
        if (!holds) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }
}
