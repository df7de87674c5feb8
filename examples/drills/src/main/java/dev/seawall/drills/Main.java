package dev.seawall.drills;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.logging.LogManager;

/** Runs the drills. The table goes to standard output, and progress and errors to standard error. */
public final class Main {
    private static final int FAILED = 1;
    private static final int MISUSED = 2;

    private Main() {}

    /** Exits with 1 if the demo could not run, and with 2 for bad arguments. */
    public static void main(String[] args) {
        LogManager.getLogManager().reset(); // PostgreSQL's driver logs a URL that it cannot parse.
        CountDownLatch cleanedUp = new CountDownLatch(1);
        Thread demo = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            demo.interrupt();
            Waits.until("the clean-up", () -> cleanedUp.getCount() == 0);
        }));

        int status;
        try {
            status = run(writerTo(System.out), writerTo(System.err), args);
        } finally {
            cleanedUp.countDown();
        }
        System.exit(status);
    }

    private static PrintWriter writerTo(PrintStream stream) {
        return new PrintWriter(stream, true, Charset.defaultCharset());
    }

    static int run(PrintWriter out, PrintWriter err, String... args) {
        Secrets secrets = new Secrets(args);
        Options options;
        try {
            options = Options.parse(args);
        } catch (IllegalArgumentException e) {
            err.println(e.getMessage());
            err.println("See ./run demo --help");
            return MISUSED;
        }
        if (options.help) {
            out.printf("%s", Options.usage());
            return 0;
        }
        try {
            playAll(options, out, err);
            return 0;
        } catch (RuntimeException e) {
            print(e, secrets, err);
            return FAILED;
        }
    }

    private static void playAll(Options options, PrintWriter out, PrintWriter progress) {
        long start = System.nanoTime();
        try (Environment environment = new Environment(options.redisUri, options.jdbcUrl)) {
            progress.printf(
                    "%d nodes, %s and %s. The table and the keys' prefix are %s.%nWarming up%n",
                    Settings.NODES,
                    options.redisUri == null ? "a new Redis" : "your Redis",
                    options.jdbcUrl == null ? "an embedded H2" : "your database",
                    environment.name());
            for (Contender contender : Contender.values()) {
                environment.execute(new WarmUp(), contender);
            }

            Report report = new Report();
            List<Drill> drills = options.drills();
            for (Drill drill : drills) {
                Map<Contender, Result> results = new LinkedHashMap<>();
                for (Contender contender : Contender.values()) {
                    progress.printf(
                            "[%d/%d] %s with %s%n",
                            drills.indexOf(drill) + 1, drills.size(), drill.name(), contender.label());
                    results.put(contender, environment.execute(drill, contender));
                }
                report.add(drill, results);
            }
            out.printf("%n%s", report.text());
        }
        progress.printf(
                "Done in %d s, and cleaned up.%n",
                Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }

    /** Failures to clean up are among the suppressed ones, and name what was left behind. */
    private static void print(Throwable failure, Secrets secrets, PrintWriter err) {
        err.println(secrets.hideIn(Objects.requireNonNullElse(failure.getMessage(), failure.toString())));
        for (Throwable suppressed : failure.getSuppressed()) {
            print(suppressed, secrets, err);
        }
    }
}
