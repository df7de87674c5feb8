package dev.seawall.cli;

import dev.seawall.cli.entry.Inspector;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Tell one key's state, without its value.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class InspectCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "CACHE", description = "The cache's name.")
    private String cache;

    @Parameters(index = "1", paramLabel = "KEY", description = "The key, as the application or Redis has it.")
    private String key;

    @Option(names = "--tag", paramLabel = "TAG", description = "A tag that the cache gives this key. Name them all.")
    private List<String> tags = List.of();

    @Override
    Report run(Environment environment) {
        try (Session session = target.open(environment)) {
            return new Inspector(session, cache, tags).inspect(key);
        }
    }
}
