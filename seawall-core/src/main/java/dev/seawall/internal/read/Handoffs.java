package dev.seawall.internal.read;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tracked loads that may have handed work to a thread which runs no load itself.
 *
 * <p>Java does not show who gave a pool its task. So a task is presumed to work for every load that is running, unless it was
 * {@linkplain #decorate decorated} when it was submitted, or its {@link ThreadRole} rules that out.
 */
final class Handoffs {
    /** While it is empty, a read asks no thread-local. */
    private volatile List<TrackedLoad> running = List.of();

    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<ThreadRole> roles = ThreadLocal.withInitial(ThreadRole::new);

    /** Is set while a decorated task runs. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Handoff> submitted = new ThreadLocal<>();

    synchronized void begin(TrackedLoad load) {
        running = Stream.concat(running.stream(), Stream.of(load)).toList();
    }

    synchronized void end(TrackedLoad load) {
        running = running.stream().filter(other -> !other.equals(load)).toList();
    }

    /** Returns false only if {@link #find} would return null. It does not look at the stack. */
    boolean mayFind() {
        return !running.isEmpty() && (submitted.get() != null || !roles.get().isKnownAsContainer());
    }

    @Nullable
    Handoff find() {
        return find(/* isHit= */ false);
    }

    /** Apart from a thread's first look at its stack, this allocates only for a hit that may be part of a load. */
    @Nullable
    Handoff findForHit() {
        return find(/* isHit= */ true);
    }

    private @Nullable Handoff find(boolean isHit) {
        List<TrackedLoad> loads = running;
        if (loads.isEmpty()) {
            return null;
        }
        Handoff known = submitted.get();
        if (known != null) {
            return known.isOver() ? null : known.forOneRead();
        }
        if (!anyHeedsUnknownTasks(loads)) {
            return null;
        }
        ThreadRole role = roles.get();
        return (isHit ? role.hasWorkedForLoaders() : role.mayWorkForLoader())
                ? Handoff.presumed(
                        loads.stream().filter(TrackedLoad::heedsUnknownTasks).toList())
                : null;
    }

    /** Returns a task that works for the loads of this handoff, and for no others. */
    Runnable decorate(Runnable task, @Nullable Handoff handoff) {
        return () -> {
            Handoff before = submitted.get();
            submitted.set(handoff == null ? Handoff.NONE : handoff);
            try {
                task.run();
            } finally {
                submitted.set(before);
            }
        };
    }

    private static boolean anyHeedsUnknownTasks(List<TrackedLoad> loads) {
        for (int i = 0; i < loads.size(); i++) {
            if (loads.get(i).heedsUnknownTasks()) {
                return true;
            }
        }
        return false;
    }
}
