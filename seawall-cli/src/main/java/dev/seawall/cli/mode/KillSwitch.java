package dev.seawall.cli.mode;

import dev.seawall.Mode;
import dev.seawall.cli.session.Session;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.runtime.Futures;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and moves the kill switch. */
public final class KillSwitch {
    private final Session session;

    public KillSwitch(Session session) {
        this.session = session;
    }

    public Positions show() {
        Modes.Snapshot modes = session.readModes();
        return new Positions(modes.fleet(), modes.caches(), null);
    }

    /** Sets a cache's own mode, or the fleet's if the cache is null. */
    public Positions set(@Nullable String cache, Mode mode) throws InterruptedException {
        Modes.Snapshot before = session.readModes();
        Mode from = cache == null ? before.fleet() : session.requireCache(cache);
        Futures.join(
                cache == null ? session.modes().setFleet(mode) : session.modes().setCache(cache, mode));
        Session.Reach reach = session.settle(cache == null ? before.caches().keySet() : Set.of(cache));
        Modes.Snapshot after = session.readModes();
        return new Positions(
                after.fleet(),
                after.caches(),
                new Positions.Change(cache, from, mode, mode.compareTo(from) < 0, reach));
    }
}
