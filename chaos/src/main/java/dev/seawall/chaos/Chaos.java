package dev.seawall.chaos;

import static java.util.Objects.requireNonNull;

import dev.seawall.chaos.check.Checker;
import dev.seawall.chaos.check.Report;
import dev.seawall.chaos.fault.Fault;
import dev.seawall.chaos.fault.Plan;
import dev.seawall.chaos.fault.Schedule;
import dev.seawall.chaos.fault.Topology;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
        name = "./run chaos",
        description = "Runs a fleet through faults, and checks its history against the contract.",
        sortOptions = false,
        exitCodeOnExecutionException = 3,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:no violation", "1:violations", "2:bad arguments", "3:the run itself failed"})
public final class Chaos implements Callable<Integer> {
    @Option(
            names = "--topology",
            split = ",",
            paramLabel = "NAME",
            description = "${COMPLETION-CANDIDATES}. The default is all, in turn.")
    private List<Topology> topologies = List.of(Topology.values());

    @Option(
            names = "--replicas",
            paramLabel = "NUMBER",
            description = "Of each primary, under Sentinel and in a Cluster: 1, 2 or 3. The default is 2.")
    private int replicas = 2;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long to run on each topology, such as 90s. The default is 10m.")
    private Duration duration = Duration.ofMinutes(10);

    @Option(names = "--seed", paramLabel = "NUMBER", description = "Decides the schedule. The default is random.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(
            names = "--faults",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, and each at least once: ${COMPLETION-CANDIDATES}.")
    private List<Fault> faults = new ArrayList<>();

    @Option(names = "--outbox", description = "Gives every node an outbox, and narrows the limits to match.")
    private boolean outbox;

    @Option(names = "--cover-outages", description = "Like --outbox, with coverOutages.")
    private boolean coverOutages;

    @Option(names = "--keep", description = "Keeps the history even if it has no violation.")
    private boolean keep;

    @Option(
            names = "--check",
            paramLabel = "DIRECTORY",
            description = "Runs nothing, and checks a history that was kept.")
    private @Nullable Path kept;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    @CommandLine.Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    static final class TimeConverter implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (!text.matches("\\d{1,5}[smh]")) {
                throw new CommandLine.TypeConversionException("'" + text + "' is not a time such as 90s, 10m or 1h");
            }
            return Duration.parse("PT" + text);
        }
    }

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Chaos()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() throws IOException, SQLException {
        List<Report> reports;
        if (kept != null) {
            Path directory = kept;
            reports = List.of(print(Checker.check(given(() -> History.in(directory)))));
        } else {
            OutboxUse use = coverOutages ? OutboxUse.COVER_OUTAGES : outbox ? OutboxUse.RELAY : OutboxUse.NONE;
            reports = run(given(() -> topologies.stream()
                    .map(topology -> new Plan(topology, replicas, duration, faults, seed, use))
                    .toList()));
        }
        long violations = reports.stream().mapToLong(Report::violations).sum();
        System.out.printf(
                Locale.ROOT,
                "In all: %,d reads, %,d writes, %,d faults, %,d violations%n",
                reports.stream().mapToLong(Report::reads).sum(),
                reports.stream().mapToLong(Report::writes).sum(),
                reports.stream().mapToLong(Report::faults).sum(),
                violations);
        return violations == 0 ? 0 : 1;
    }

    private List<Report> run(List<Plan> plans) throws IOException, SQLException {
        List<Report> reports = new ArrayList<>();
        try (PostgresServer database = PostgresServer.start()) {
            for (Plan plan : plans) {
                reports.add(run(plan, database, keep));
            }
        }
        return reports;
    }

    /** Runs one plan and prints its report. The history stays if it has a violation, or the run fails. */
    static Report run(Plan plan, PostgresServer database, boolean keep) throws IOException, SQLException {
        Path directory = Files.createTempDirectory("seawall-chaos-");
        System.out.printf("== %s, seed %d, recording in %s%n", plan.topology(), plan.seed(), directory);
        Schedule.run(plan, database.jdbcUrl(), directory, Chaos::printProgress);
        Report report = print(Checker.check(History.in(directory)));
        if (keep || report.violations() > 0) {
            System.out.printf("The history and the nodes' logs are kept in %s%n%n", directory);
        } else {
            delete(directory);
        }
        return report;
    }

    private static void printProgress(Episode episode) {
        System.out.printf(
                Locale.ROOT,
                "%6.1f s to %6.1f s  %s%s%n",
                (double) episode.start() / RunClock.SECOND,
                (double) episode.end() / RunClock.SECOND,
                episode.fault(),
                episode.cleared() ? ", caches cleared" : "");
    }

    private static Report print(Report report) {
        System.out.printf("%n%s%n", report);
        return report;
    }

    /** Reports what goes wrong in the step as a bad argument. */
    private <T> T given(Callable<T> step) {
        CommandLine command = requireNonNull(spec).commandLine();
        try {
            return step.call();
        } catch (NoSuchFileException | NotDirectoryException e) {
            throw new CommandLine.ParameterException(command, "There is no directory " + e.getFile());
        } catch (Exception e) {
            throw new CommandLine.ParameterException(command, String.valueOf(e.getMessage()));
        }
    }

    private static void delete(Path directory) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }
}
