package dev.seawall.spring.internal.sql;

import org.hibernate.SessionEventListener;

/** Notices when Hibernate's second-level cache or query cache answers. No SQL shows where those rows came from. */
public final class HibernateCacheListener implements SessionEventListener {
    private static final long serialVersionUID = 1L;

    @Override
    public void cacheGetEnd(boolean hit) {
        if (hit) {
            TrackedLoads.untrackable("Hibernate's second-level cache answered a part of its load");
        }
    }
}
