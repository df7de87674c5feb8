package dev.seawall.drills;

/** The same {@link Outage}, with an outbox from which each node learns what the others have changed. */
final class CoveredOutage implements Drill {
    private final Drill outage = new Outage();

    @Override
    public String name() {
        return "outage-outbox";
    }

    @Override
    public String description() {
        return "Redis is gone for 3 s, and the outbox tells each node which 10 of 50 rows change";
    }

    @Override
    public Settings settings() {
        return outage.settings().with(Feature.COVER_OUTAGES);
    }

    @Override
    public void execute(Run run) throws Exception {
        outage.execute(run);
    }
}
