package dev.seawall.internal.read;

import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a thread's stack whether a loader could have given it its task. A task that comes from a socket, a broker or a clock
 * is none of a loader's, and any other may be. Only that thread may use this object.
 */
final class ThreadRole {
    /** These have threads of their own, which need no second look. */
    private static final List<String> CONTAINERS = List.of(
            "org.apache.coyote.",
            "org.eclipse.jetty.server.",
            "io.undertow.server.",
            "org.apache.rocketmq.client.impl.consumer.",
            "org.springframework.kafka.listener.");

    /** These may run on a pool that the application uses for other tasks too. */
    private static final List<String> SOURCES = List.of(
            "org.apache.dubbo.rpc.proxy.AbstractProxyInvoker",
            "org.quartz.core.",
            "org.springframework.amqp.rabbit.listener.",
            "io.grpc.internal.ServerImpl",
            "sun.net.httpserver.",
            "org.springframework.jms.listener.",
            "org.springframework.scheduling.support.ScheduledMethodRunnable",
            "org.springframework.scheduling.concurrent.ReschedulingRunnable",
            "java.util.TimerThread");

    private enum Role {
        CONTAINER,
        SERVING,
        WORKER
    }

    private @Nullable Role last;
    private boolean hasBeenWorker;

    /** Looks at the present task. */
    boolean mayWorkForLoader() {
        if (last != Role.CONTAINER) {
            last = look();
            hasBeenWorker |= last == Role.WORKER;
        }
        return last == Role.WORKER;
    }

    /** Goes by the thread's past, since a look takes as long as a hundred local hits. */
    boolean hasWorkedForLoaders() {
        return last == null ? mayWorkForLoader() : hasBeenWorker && last != Role.CONTAINER;
    }

    boolean isKnownAsContainer() {
        return last == Role.CONTAINER;
    }

    private static Role look() {
        Thread thread = Thread.currentThread();
        if (thread instanceof ForkJoinWorkerThread) {
            return Role.WORKER;
        }
        if (thread.getName().equals("main") || thread.getName().startsWith("seawall-")) {
            return Role.CONTAINER;
        }
        return StackWalker.getInstance()
                .walk(frames -> frames.map(ThreadRole::roleOf)
                        .filter(Objects::nonNull)
                        .min(Role::compareTo)
                        .orElse(Role.WORKER));
    }

    private static @Nullable Role roleOf(StackFrame frame) {
        String type = frame.getClassName();
        if (startsWithAny(type, CONTAINERS)) {
            return Role.CONTAINER;
        }
        boolean repeats = type.equals("java.util.concurrent.FutureTask")
                && frame.getMethodName().equals("runAndReset");
        return repeats || startsWithAny(type, SOURCES) ? Role.SERVING : null;
    }

    private static boolean startsWithAny(String type, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (type.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
