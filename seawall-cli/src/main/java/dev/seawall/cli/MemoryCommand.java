package dev.seawall.cli;

import dev.seawall.cli.memory.KeyspaceSampler;
import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Report;
import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.redis.Deployment;
import dev.seawall.internal.redis.Server;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "memory", description = "Sample what each cache takes in Redis, and advise.")
final class MemoryCommand extends Subcommand {
    @Option(names = "--sample", paramLabel = "KEYS", description = "How many keys to look at. Default: 20000.")
    private long sample = 20_000;

    @Option(names = "--all", description = "Look at every key.")
    private boolean all;

    @Option(names = "--rate", paramLabel = "KEYS", description = "The most to look at in a second. Default: 5000.")
    private int rate = 5000;

    @Override
    Report run(Environment environment) throws InterruptedException {
        if (sample < 1 || rate < 1) {
            throw CommandException.badInput("Set --sample and --rate to 1 or more.");
        }
        Admin admin = target.admin(environment);
        try (Deployment deployment = admin.findServers()) {
            List<Server> primaries = deployment.primaries().stream()
                    .map(Deployment.Member::orThrow)
                    .toList();
            return new KeyspaceSampler(target.namespace(environment), admin.keyPrefix(), rate)
                    .take(primaries, all ? Long.MAX_VALUE : sample);
        }
    }
}
