package dev.seawall.cli;

import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** What the commands share: a target, and a report as text or JSON. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Mixin
    Target target;

    @Option(names = "--json", description = "Print one JSON object, also for an error.")
    private boolean json;

    abstract Report run(Environment environment) throws InterruptedException;

    @Override
    public Integer call() throws InterruptedException {
        Report report = run(main.environment());
        Printer out = new Printer(main.environment().out());
        if (json) {
            out.json(report);
        } else {
            report.print(out);
        }
        return report.exitCode();
    }
}
