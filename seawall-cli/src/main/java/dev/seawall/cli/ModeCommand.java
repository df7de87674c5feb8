package dev.seawall.cli;

import static dev.seawall.cli.output.CommandException.badInput;

import dev.seawall.Mode;
import dev.seawall.cli.mode.KillSwitch;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "mode",
        description = "Show or set the kill switch.",
        customSynopsis = {
            "seawall mode [OPTIONS]",
            "       seawall mode [OPTIONS] MODE CACHE",
            "       seawall mode [OPTIONS] MODE --fleet"
        })
final class ModeCommand extends Subcommand {
    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "MODE",
            description = {
                "normal: the cache answers what it can.",
                "shadow: the database answers, and the cache is compared with it.",
                "bypass: the database answers, and no read asks Redis."
            })
    private @Nullable String mode;

    @Parameters(index = "1", arity = "0..1", paramLabel = "CACHE", description = "The cache's name.")
    private @Nullable String cache;

    @Option(names = "--fleet", description = "Set the mode of all caches.")
    private boolean fleet;

    @Override
    Report run(Environment environment) throws InterruptedException {
        Mode wanted = mode == null ? null : named(mode);
        if (wanted != null && fleet == (cache != null)) {
            throw badInput("After the mode, name either a cache or --fleet.");
        }
        try (Session session = target.open(environment)) {
            KillSwitch killSwitch = new KillSwitch(session);
            return wanted == null ? killSwitch.show() : killSwitch.set(cache, wanted);
        }
    }

    private static Mode named(String name) {
        return Stream.of(Mode.values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> badInput("Start with normal, shadow or bypass. With no argument, mode shows them."));
    }
}
