package dev.seawall.drills;

import dev.seawall.Seawall;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. An error never repeats an argument that could be a password. */
@Command(
        name = "./run demo",
        sortOptions = false,
        description = "Runs four nodes through each failure, with hand-written cache-aside and with Seawall.")
final class Options {
    private static final List<String> JDBC_PREFIXES = List.of("jdbc:postgresql:", "jdbc:mariadb:", "jdbc:h2:");

    @Option(
            names = "--redis",
            paramLabel = "URI",
            description =
                    "Use this Redis instead of starting one, as in redis://host:6379. The demo adds and deletes keys with a random prefix.")
    @Nullable
    String redisUri;

    @Option(
            names = "--jdbc",
            paramLabel = "URL",
            description =
                    "Use this PostgreSQL, MariaDB or H2 instead of an embedded database. The demo creates and drops one table, and opens "
                            + Database.CONNECTIONS + " connections.")
    @Nullable
    String jdbcUrl;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Parameters(paramLabel = "DRILL", description = "The drills to run. By default, all.")
    List<String> drillNames = new ArrayList<>();

    /** Throws an {@link IllegalArgumentException} that says what is wrong with a bad command line. */
    static Options parse(String... args) {
        Options options = new Options();
        try {
            new CommandLine(options).setExpandAtFiles(false).parseArgs(args);
        } catch (UnmatchedArgumentException e) {
            String option = e.getUnmatched().get(0).split("=", 2)[0];
            throw new IllegalArgumentException(
                    option.matches("--[a-z-]+") ? "There is no option " + option + "." : "An option is unknown.", e);
        } catch (CommandLine.MissingParameterException e) {
            throw new IllegalArgumentException(
                    "The " + e.getMissing().get(0).paramLabel() + " is missing after its option.", e);
        } catch (CommandLine.OverwrittenOptionException e) {
            throw new IllegalArgumentException("An option is given twice.", e);
        } catch (ParameterException e) {
            throw new IllegalArgumentException("An option has a value that it does not take.", e);
        }
        options.checkRedis();
        options.checkJdbc();
        options.checkDrills();
        return options;
    }

    static String usage() {
        return new CommandLine(new Options()).getUsageMessage(CommandLine.Help.Ansi.OFF)
                + Drill.ALL.stream()
                        .map(drill -> "  %-12s %s%n".formatted(drill.name(), drill.description()))
                        .collect(Collectors.joining("", "%nDrills:%n".formatted(), ""));
    }

    List<Drill> drills() {
        return Drill.ALL.stream()
                .filter(drill -> drillNames.isEmpty() || drillNames.contains(drill.name()))
                .toList();
    }

    private void checkRedis() {
        if (redisUri == null) {
            return;
        }
        Seawall.builder().redis(redisUri);
        if (!redisUri.matches("rediss?(-sentinel)?://\\S+")) {
            throw new IllegalArgumentException("--redis needs a TCP address, such as redis://host:6379.");
        }
    }

    private void checkJdbc() {
        if (jdbcUrl == null) {
            return;
        }
        if (JDBC_PREFIXES.stream().noneMatch(jdbcUrl::startsWith)) {
            throw new IllegalArgumentException(
                    "The URL after --jdbc must start with one of " + String.join(" ", JDBC_PREFIXES));
        }
        if (jdbcUrl.matches("[^?;]*@.*")) {
            throw new IllegalArgumentException(
                    "A JDBC URL takes its credentials at the end, as in jdbc:postgresql://host/shop?user=me&password=...");
        }
        try {
            DriverManager.getDriver(jdbcUrl);
        } catch (SQLException e) {
            throw new IllegalArgumentException(
                    "The driver cannot parse the URL after --jdbc. Check its host and port.", e);
        }
    }

    private void checkDrills() {
        List<String> known = Drill.ALL.stream().map(Drill::name).toList();
        for (String name : drillNames) {
            if (name.contains(":")) {
                throw new IllegalArgumentException("Put --redis before a Redis URI, and --jdbc before a JDBC URL.");
            }
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "There is no such drill. The drills are " + String.join(", ", known) + ".");
            }
        }
    }
}
