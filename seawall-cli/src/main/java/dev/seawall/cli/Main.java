package dev.seawall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.SeawallException;
import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Exit;
import dev.seawall.cli.output.Printer;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line's entry point. */
@Command(
        name = "seawall",
        description = "Checks, inspects and controls the Redis of a Seawall fleet.",
        subcommands = {
            DoctorCommand.class,
            MemoryCommand.class,
            InspectCommand.class,
            InvalidateCommand.class,
            ModeCommand.class
        },
        synopsisSubcommandLabel = "COMMAND",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        abbreviateSynopsis = true,
        sortOptions = false,
        usageHelpWidth = 110,
        footer = {
            "",
            "The password comes from $" + Target.PASSWORD + ", and that of Sentinels from $" + Target.SENTINEL_PASSWORD
                    + ".",
            "Exit codes: 0 done, 1 doctor found a fault, 2 bad input, 3 Redis is unreachable or refuses,",
            "            4 no such namespace or cache."
        })
public final class Main {
    private static final Pattern LOGIN = Pattern.compile("(?s)://.*@");

    private final Environment environment;
    private final List<String> arguments;

    private record Failure(String error, int exitCode) {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"Seawall " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }

    Main(Environment environment, String... arguments) {
        this.environment = environment;
        this.arguments = List.of(arguments);
    }

    public static void main(String[] arguments) {
        // Otherwise JDK 24 and later warn of it at every run.
        System.setProperty("io.netty.noUnsafe", "true");
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        System.exit(new Main(new Environment(System.getenv(), System.in, out, err), arguments).run());
    }

    int run() {
        // The JVM has already put this in place of what it could not decode, so another key would be used.
        if (arguments.stream().anyMatch(argument -> argument.contains("\uFFFD"))) {
            return fail(
                    Exit.BAD_INPUT,
                    "An argument is not text in this locale. Set LC_ALL=C.UTF-8, or give keys with --file.");
        }
        CommandLine commandLine = new CommandLine(this)
                .setExpandAtFiles(false)
                .setOut(environment.out())
                .setErr(environment.err())
                .setParameterExceptionHandler((misuse, all) -> fail(Exit.BAD_INPUT, explain(misuse)))
                .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure));
        if (arguments.isEmpty()) {
            commandLine.usage(environment.err());
            return Exit.BAD_INPUT;
        }
        return commandLine.execute(arguments.toArray(String[]::new));
    }

    Environment environment() {
        return environment;
    }

    /** Picocli would quote what it cannot place, which may be a password. */
    private static String explain(ParameterException misuse) {
        CommandLine command = misuse.getCommandLine();
        String problem = misuse.getMessage();
        if (misuse instanceof UnmatchedArgumentException unmatched) {
            String first = unmatched.getUnmatched().get(0);
            if (command.getParent() == null) {
                problem = "Start with a command: "
                        + String.join(", ", command.getSubcommands().keySet());
            } else if (unmatched.isUnknownOption()) {
                problem = "There is no option " + first.replaceFirst("(?s)^(--[\\w-]*|-.).*", "$1");
            } else {
                problem = "There is an argument too many" + (first.contains("://") ? ". Put --redis before a URI" : "");
            }
        }
        return problem + ". See " + command.getCommandSpec().qualifiedName() + " --help.";
    }

    private int fail(Exception failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof CommandException ending) {
            return fail(ending.exitCode(), message);
        } else if (failure instanceof IllegalArgumentException) {
            return fail(Exit.BAD_INPUT, message);
        } else if (failure instanceof SeawallException) {
            boolean hungUp = message.contains("the connection broke");
            return fail(Exit.NO_REDIS, message + (hungUp ? ". A server that expects TLS does this to redis://." : ""));
        }
        Printer out = new Printer(environment.err());
        Stream.of(failure.getStackTrace()).forEach(frame -> out.line("  at " + frame));
        return fail(Exit.BUG, "This is a bug: " + failure);
    }

    private int fail(int exitCode, String message) {
        String safe = arguments.stream()
                .flatMap(argument -> LOGIN.matcher(argument).results())
                .map(MatchResult::group)
                .reduce(message, (text, login) -> text.replace(login, "://***@"));
        new Printer(environment.err()).line("seawall: " + safe);
        if (arguments.contains("--json")) {
            new Printer(environment.out()).json(new Failure(safe, exitCode));
        }
        return exitCode;
    }
}
