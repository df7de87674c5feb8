package dev.seawall.cli;

import dev.seawall.cli.doctor.Doctor;
import dev.seawall.cli.doctor.Features;
import dev.seawall.cli.output.Report;
import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.redis.Deployment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Check a Redis for what Seawall needs, and for risky settings.")
final class DoctorCommand extends Subcommand {
    @Option(names = "--locks", description = "The application uses locks, which eviction can take.")
    private boolean locks;

    @Option(names = "--atomics", description = "It uses atomic values or counters, which are data.")
    private boolean atomics;

    @Option(names = "--strict", description = "Fail on warnings too.")
    private boolean strict;

    @Override
    Report run(Environment environment) {
        Admin admin = target.admin(environment);
        try (Deployment deployment = admin.findServers()) {
            return new Doctor(deployment, new Features(locks, atomics), admin.keyPrefix(), target.logsIn(environment))
                    .run(strict);
        }
    }
}
