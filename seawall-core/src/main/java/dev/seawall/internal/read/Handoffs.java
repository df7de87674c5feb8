package dev.seawall.internal.read;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tracked loads that may have handed work to the calling thread.
 *
 * <p>Java does not show who gave a pool its task. So a thread is presumed to work for every load that is running, unless:
 *
 * <ul>
 *   <li>its task was {@linkplain #decorate decorated}, and so knows who submitted it;
 *   <li>it is a {@linkplain TaskSites#SERVER server's}; or
 *   <li>its task has the same site as the one that asked for the load, and so is another caller.
 * </ul>
 */
final class Handoffs {
    /** While it is empty, a read asks no thread-local. */
    private final AtomicReference<List<TrackedLoad>> open = new AtomicReference<>(List.of());

    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<TaskSites> sites = ThreadLocal.withInitial(TaskSites::new);

    /** The loads that the present task may work for, if it was decorated. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable List<TrackedLoad>> submittedFor = new ThreadLocal<>();

    /** The token of the load in which the thread was started. Such a thread is no other caller, whatever its site. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Object> startedIn = new InheritableThreadLocal<>();

    void begin(TrackedLoad load) {
        open.updateAndGet(
                loads -> Stream.concat(loads.stream(), Stream.of(load)).toList());
    }

    void end(TrackedLoad load) {
        open.updateAndGet(
                loads -> loads.stream().filter(other -> !other.equals(load)).toList());
    }

    /** Returns the calling thread's site, for a load that it may ask for. */
    @Nullable
    String site() {
        return submittedFor.get() == null ? sites.get().now() : null;
    }

    /** Returns whether the calling thread may work for a load, without a look at its stack. */
    boolean areConceivable() {
        return !open.get().isEmpty() && !sites.get().isServer();
    }

    List<TrackedLoad> presumed() {
        return open.get().isEmpty() ? List.of() : presumedAt(site());
    }

    /** It allocates nothing where there are none, except when it samples the thread's site. */
    List<TrackedLoad> presumedOfHit(long now) {
        return open.get().isEmpty()
                ? List.of()
                : presumedAt(submittedFor.get() == null ? sites.get().ofHit(now) : null);
    }

    /** Takes the result of {@link #site}. */
    @SuppressWarnings("ReferenceEquality") // Of a token.
    List<TrackedLoad> presumedAt(@Nullable String site) {
        if (TaskSites.SERVER.equals(site)) {
            return List.of();
        }
        List<TrackedLoad> running = open.get();
        List<TrackedLoad> submitters = submittedFor.get();
        List<TrackedLoad> found = List.of();
        for (int i = 0; i < running.size(); i++) {
            TrackedLoad load = running.get(i);
            if (submitters != null
                    ? submitters.contains(load)
                    : site == null || !site.equals(load.site) || startedIn.get() == load.token) {
                found = found.isEmpty() ? new ArrayList<>() : found;
                found.add(load);
            }
        }
        return found;
    }

    /** Returns a task that works for these loads and no others. */
    Runnable decorate(Runnable task, List<TrackedLoad> loads) {
        return () -> with(submittedFor, loads, () -> {
            task.run();
            return true;
        });
    }

    <T, E extends Exception> T markingNewThreads(TrackedLoad load, RunningLoads.Work<T, E> loader) throws E {
        return with(startedIn, load.token, loader);
    }

    private static <V, T, E extends Exception> T with(
            ThreadLocal<@Nullable V> local, V value, RunningLoads.Work<T, E> work) throws E {
        V before = local.get();
        local.set(value);
        try {
            return work.call();
        } finally {
            local.set(before);
        }
    }
}
