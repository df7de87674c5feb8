package dev.seawall.cli.mode;

import dev.seawall.Mode;
import dev.seawall.cli.session.Session;
import dev.seawall.internal.admin.Namespace;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and sets the kill switch. */
public final class KillSwitch {
    private final Session session;

    public KillSwitch(Session session) {
        this.session = session;
    }

    public ModeReport show() {
        Namespace.Modes modes = session.namespace().modes();
        return new ModeReport(modes.fleet(), modes.caches(), null);
    }

    /** Sets a cache's own mode, or the fleet's if the cache is null. */
    public ModeReport set(@Nullable String cache, Mode mode) throws InterruptedException {
        Namespace.Modes before = session.namespace().modes();
        Mode from = cache == null ? before.fleet() : session.requireCache(cache);
        session.namespace().setMode(cache, mode);
        Session.Propagation reach =
                session.settle(cache == null ? before.caches().keySet() : Set.of(cache));
        Namespace.Modes after = session.namespace().modes();
        return new ModeReport(
                after.fleet(),
                after.caches(),
                new ModeReport.Change(cache, from, mode, mode.compareTo(from) < 0, reach));
    }
}
