package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking;
import org.jspecify.annotations.Nullable;

/** Which tracked loads the calling thread works for. */
public interface ThreadLoads {
    /** As {@link SqlTracking#currentLoad}. */
    SqlTracking.@Nullable Load tracked();

    /** As {@link SqlTracking#mayBeInLoad}. */
    boolean mayBeTracked();

    /** As {@link SqlTracking#decorate}. */
    Runnable decorate(Runnable task);
}
