package dev.seawall.drills;

import java.util.List;

/** One failure. It is run once for each {@link Contender}, and cannot tell which one it has. */
interface Drill {
    /** In the order in which they run. To add a drill, implement this interface and list it here. */
    List<Drill> ALL = List.of(
            new Stampede(),
            new HotKey(),
            new OvertakenRead(),
            new ForgottenEviction(),
            new AbsentKey(),
            new RandomKeys(),
            new ColdStart(),
            new MassExpiry(),
            new ReplicaLag(),
            new Outage(),
            new CoveredOutage(),
            new DeadWriter(),
            new Flood(),
            new BadKey(),
            new LostLock(),
            new LostUpdate(),
            new FlashSale());

    /** What selects it on the command line. */
    String name();

    /** What happens, in one line. */
    String description();

    Settings settings();

    /** Prepares the rows, calls {@link Run#startMeasuring}, and causes the failure. */
    void execute(Run run) throws Exception;
}
